//! A response, read to its end: text exactly as it came, or the measure of a file.

use std::path::Path;

use mime::Mime;
use reqwest::Response;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::body::{Body, End};
use super::media::{self, has_syntax, is_binary};
use super::text::{decode, starts_like_json};
use super::unpack::Compression;
use super::{Exchange, Fault, headers};
use crate::json;
use crate::table::{Api, FailureMark};

const DESCRIBED: &str =
    "This is a file, so it is described and not sent. A person can save it with this server's `call --output` command.";

/// What the API answered. It holds no secret of the caller's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub status: u16,
    /// Whether the API did not do what was asked, as its status or its body says.
    pub failed: bool,
    /// The headers worth showing, with names in lower case.
    pub headers: Vec<(String, String)>,
    pub content: Content,
    /// What the caller must be told about the content.
    pub notice: Map<String, Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Content {
    Text(String),
    File { content_type: String, size_bytes: u64, note: String },
}

pub(super) async fn read(
    response: Response,
    exchange: &Exchange<'_>,
    api: &Api,
    deadline: Instant,
) -> Result<Reply, Fault> {
    let credential = &exchange.caller.credential;
    let status = response.status().as_u16();
    let content_type = headers::text(response.headers(), "content-type");
    let media = media::parse(&content_type);
    let mut headers = headers::shown(&response, api, exchange.operation);
    for (_, value) in &mut headers {
        credential.scrub(value);
    }

    let mut notice = Map::new();
    let coding = headers::text(response.headers(), "content-encoding").to_ascii_lowercase();
    let compression = Compression::named(&coding);
    if compression == Compression::Other && exchange.operation.method != "HEAD" {
        notice.insert(
            "content_encoding".into(),
            format!("The body is packed as {coding}, which was not asked for.").into(),
        );
    }
    // Whatever could hold marked fields is saved only once they are cut.
    let is_marked_answer = crate::guard::secrets::applies(api, exchange.operation, exchange.caller, status);
    let save_to = exchange.save_to.filter(|_| status < 300 && !(is_marked_answer && compression == Compression::Other));
    let is_file = status < 300 && media.as_ref().is_some_and(is_binary);
    let mut body = Body::new(response, compression, deadline);
    let decoded = if compression == Compression::Other || is_file && !(is_marked_answer && save_to.is_some()) {
        Err(Vec::new())
    } else {
        let (start, end) = body.start().await?;
        let charset = media.as_ref().and_then(media::charset);
        let must_be_cut = is_marked_answer && starts_like_json(&start);
        let is_text = must_be_cut || media.as_ref().is_some_and(media::is_text) || status >= 400 && charset.is_some();
        // Text that is too long to hold, or that decoding would change, is saved as it came.
        let is_saved_raw = || {
            let text = || decode(start.clone(), charset, is_text, end, &mut Map::new());
            end == End::TooLong
                || str::from_utf8(&start).is_err() && !text().is_ok_and(|mut text| credential.scrub(&mut text))
        };
        match is_file && !must_be_cut || save_to.is_some() && !is_marked_answer && is_saved_raw() {
            true => Err(start),
            false => decode(start, charset, is_text, end, &mut notice).map(|text| (text, end)),
        }
    };
    let (content, end) = match decoded {
        Ok((text, End::TooLate)) if !is_stream(&text, media.as_ref()) => return Err(Fault::Late),
        Ok((mut text, end)) => {
            if credential.scrub(&mut text) {
                notice.insert("scrubbed".into(), "The answer repeated the credential, which was replaced.".into());
            }
            (Content::Text(text), end)
        }
        Err(start) => file(start, body, content_type, save_to).await?,
    };
    notice.extend(shortfall(end).map(|remark| ("incomplete".into(), remark.into())));
    // A redirect that is left standing was not carried out, except the one that says it was.
    let done = status < 300 || status == 304 || status == 303 && exchange.operation.writes();
    let marked = |mark| matches!(&content, Content::Text(text) if is_marked(text, mark));
    let failed = !done || exchange.operation.outside.is_none() && api.failure.as_ref().is_some_and(marked);
    Ok(Reply { status, failed, headers, content, notice })
}

fn shortfall(end: End) -> Option<&'static str> {
    match end {
        End::Whole => None,
        End::TooLong => {
            Some("The response went past the size limit, so only its start was read. Ask the API for less.")
        }
        End::TooLate => Some("The response had not ended at the time limit. This is what had come by then."),
    }
}

/// Whether the start of a body is of use without the rest, as events are and half a document is not.
fn is_stream(start: &str, media: Option<&Mime>) -> bool {
    match json::values(start).next() {
        Some(first) => first.is_some() || !media.is_some_and(|it| has_syntax(it, &["json", "xml"])),
        None => media.is_some_and(|media| media.subtype() == mime::EVENT_STREAM),
    }
}

/// Measures a file, or saves it if that was asked for.
async fn file(
    start: Vec<u8>,
    body: Body,
    content_type: String,
    save_to: Option<&Path>,
) -> Result<(Content, End), Fault> {
    let ((size_bytes, end), note) = match save_to {
        Some(path) => (body.save(start, path).await?, format!("Saved to {}.", path.display())),
        None => (body.measure(start.len() as u64).await?, DESCRIBED.into()),
    };
    let content = match size_bytes {
        0 => Content::Text(String::new()),
        _ => Content::File { content_type, size_bytes, note },
    };
    Ok((content, end))
}

fn is_marked(text: &str, mark: &FailureMark) -> bool {
    let parsed = |json| crate::json::parse(json).ok();
    json::at(text, mark.pointer).is_some_and(|found| match mark.equals {
        Some(failure) => parsed(failure) == parsed(found),
        None => found != "null",
    })
}
