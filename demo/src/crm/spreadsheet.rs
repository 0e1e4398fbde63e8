//! The stock as an Excel workbook: the demo's example of an answer that is a file.

use std::io::Write;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::kinds::text;

const COLUMNS: [&str; 6] = ["vin", "make", "model", "year", "price", "status"];
const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const MEDIA: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";

pub fn download(vehicles: &[Value]) -> Response {
    let headers = [
        (header::CONTENT_TYPE, &format!("{MEDIA}.sheet")[..]),
        (header::CONTENT_DISPOSITION, "attachment; filename=stock.xlsx"),
    ];
    let workbook = workbook(vehicles).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
    (headers, workbook).into_response()
}

/// The five parts that a workbook cannot do without.
fn workbook(vehicles: &[Value]) -> Result<Vec<u8>, rawzip::Error> {
    let rows: String = std::iter::once(COLUMNS.map(Value::from))
        .chain((vehicles.iter()).map(|vehicle| COLUMNS.map(|column| vehicle[column].clone())))
        .map(|cells| format!("<row>{}</row>", cells.map(cell).concat()))
        .collect();
    let main = format!(r#"xmlns="{SCHEMAS}/spreadsheetml/2006/main""#);
    let relations = format!("{SCHEMAS}/officeDocument/2006/relationships");
    let relation = |kind, target| {
        format!(
            r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">
                 <Relationship Id="only" Type="{relations}/{kind}" Target="{target}"/>
               </Relationships>"#
        )
    };
    let types = format!(
        r#"<Types xmlns="{SCHEMAS}/package/2006/content-types">
             <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
             <Override PartName="/xl/workbook.xml" ContentType="{MEDIA}.sheet.main+xml"/>
             <Override PartName="/xl/stock.xml" ContentType="{MEDIA}.worksheet+xml"/>
           </Types>"#
    );
    let book = format!(
        r#"<workbook {main} xmlns:r="{relations}">
             <sheets><sheet name="Stock" sheetId="1" r:id="only"/></sheets>
           </workbook>"#
    );
    let sheet = format!("<worksheet {main}><sheetData>{rows}</sheetData></worksheet>");

    let mut zip = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, xml) in [
        ("[Content_Types].xml", types),
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", book),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "stock.xml")),
        ("xl/stock.xml", sheet),
    ] {
        let (entry, checksum) = zip.new_file(name).start()?;
        let mut writer = checksum.wrap(entry);
        writer.write_all(xml.as_bytes())?;
        let (entry, descriptor) = writer.finish()?;
        entry.finish(descriptor)?;
    }
    zip.finish()
}

fn cell(value: Value) -> String {
    if value.is_number() {
        return format!("<c><v>{value}</v></c>");
    }
    let printable = text(&value).replace(char::is_control, " ");
    let escaped = (printable.replace('&', "&amp;").replace('<', "&lt;")).replace('>', "&gt;");
    format!(r#"<c t="inlineStr"><is><t>{escaped}</t></is></c>"#)
}
