//! A response, read to its end: text exactly as it came, or the measure of a file.

use std::io::Write;

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use mime::Mime;
use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Exchange, Setback};
use crate::table::{Api, FailureMark};

/// The most text that is held of one response.
const LONGEST_TEXT: usize = 16 << 20;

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
    File {
        content_type: String,
        size_bytes: u64,
        note: String,
    },
}

pub(super) async fn read(
    mut response: Response,
    exchange: &Exchange<'_>,
    api: &Api,
) -> Result<Reply, Setback> {
    let credential = &exchange.caller.credential;
    let status = response.status().as_u16();
    let content_type = header_text(response.headers(), CONTENT_TYPE.as_str());
    let media: Option<Mime> = content_type.parse().ok();
    let mut headers = shown_headers(response.headers(), exchange.operation.method == "HEAD");
    for (_, value) in &mut headers {
        credential.scrub(value);
    }

    let mut notice = Map::new();
    let may_be_text = status >= 300 || !media.as_ref().is_some_and(is_binary);
    let (start, whole) = if may_be_text {
        read_start(&mut response).await?
    } else {
        (Vec::new(), false)
    };
    let text = if may_be_text {
        decode(start, media.as_ref(), whole, &mut notice)
    } else {
        Err(start)
    };
    let content = match text {
        Ok(mut text) => {
            if !whole {
                notice.insert(
                    "cut".into(),
                    format!("Only the first {LONGEST_TEXT} bytes were read. Ask for less.").into(),
                );
            }
            if credential.scrub(&mut text) {
                notice.insert(
                    "scrubbed".into(),
                    "The answer repeated the credential, which was replaced.".into(),
                );
            }
            Content::Text(text)
        }
        Err(start) => measure(start, response, content_type, exchange).await?,
    };
    // A redirect that is left standing was not carried out, except the one that says it was.
    let done = status < 300 || status == 304 || status == 303 && exchange.operation.writes();
    let marked = |mark| matches!(&content, Content::Text(text) if is_marked(text, mark));
    let failed = !done || api.failure.as_ref().is_some_and(marked);
    Ok(Reply {
        status,
        failed,
        headers,
        content,
        notice,
    })
}

/// The body up to the limit, and whether that is all of it.
async fn read_start(response: &mut Response) -> Result<(Vec<u8>, bool), Setback> {
    let expected = response
        .content_length()
        .unwrap_or(0)
        .min(LONGEST_TEXT as u64);
    let mut bytes = Vec::with_capacity(expected as usize);
    while let Some(chunk) = response.chunk().await.map_err(Setback::Transport)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > LONGEST_TEXT {
            return Ok((bytes, false));
        }
    }
    Ok((bytes, true))
}

/// The bytes as text, or back again if they are a file's.
fn decode(
    bytes: Vec<u8>,
    media: Option<&Mime>,
    whole: bool,
    notice: &mut Map<String, Value>,
) -> Result<String, Vec<u8>> {
    let charset = media
        .and_then(|media| Encoding::for_label(media.get_param(mime::CHARSET)?.as_str().as_bytes()));
    let encoding = Encoding::for_bom(&bytes)
        .map(|(encoding, _)| encoding)
        .or(charset)
        .unwrap_or(UTF_8);
    let declared = media.is_some_and(is_text);
    let bytes = match encoding == UTF_8 && (declared || !bytes.contains(&0)) {
        true => match String::from_utf8(bytes) {
            Ok(text) => return Ok(text),
            Err(error) => error.into_bytes(),
        },
        false => bytes,
    };
    if !declared {
        return Err(bytes);
    }
    let (text, malformed) = encoding.decode_with_bom_removal(&bytes);
    if malformed && whole {
        let remark = format!(
            "Some bytes were not valid {} and are shown as U+FFFD.",
            encoding.name()
        );
        notice.insert("malformed".into(), remark.into());
    }
    Ok(text.into_owned())
}

/// Counts a file's bytes without holding them, and saves them if that was asked for.
async fn measure(
    start: Vec<u8>,
    mut response: Response,
    content_type: String,
    exchange: &Exchange<'_>,
) -> Result<Content, Setback> {
    let save_to = exchange.save_to.filter(|_| response.status().is_success());
    let mut file = save_to
        .map(std::fs::File::create)
        .transpose()
        .map_err(Setback::Unsaved)?;
    let (mut size_bytes, mut next) = (0, Some(Bytes::from(start)));
    while let Some(chunk) = next {
        size_bytes += chunk.len() as u64;
        if let Some(file) = &mut file {
            file.write_all(&chunk).map_err(Setback::Unsaved)?;
        }
        next = response.chunk().await.map_err(Setback::Transport)?;
    }
    let note = match save_to {
        _ if size_bytes == 0 => return Ok(Content::Text(String::new())),
        Some(path) => format!("Saved to {}.", path.display()),
        None => "This is a file, so it is described and not sent. A person can save it with this server's `call --output` command.".into(),
    };
    Ok(Content::File {
        content_type,
        size_bytes,
        note,
    })
}

fn is_text(media: &Mime) -> bool {
    let syntax = media.suffix().unwrap_or(media.subtype()).as_str();
    media.type_() == mime::TEXT
        || media.get_param(mime::CHARSET).is_some()
        || ["json", "xml", "yaml"]
            .iter()
            .any(|name| syntax.ends_with(name))
}

/// The types that are files whatever their bytes. Unknown types are judged by their bytes.
fn is_binary(media: &Mime) -> bool {
    matches!(media.type_().as_str(), "image" | "audio" | "video" | "font")
        || matches!(
            media.subtype().as_str(),
            "octet-stream" | "pdf" | "zip" | "gzip" | "x-tar" | "msword"
        )
        || ["vnd.ms-", "vnd.openxmlformats", "vnd.oasis"]
            .iter()
            .any(|family| media.subtype().as_str().starts_with(family))
}

/// Where a new or moved resource is, and when to come back. The answer to HEAD is its headers.
fn shown_headers(headers: &HeaderMap, head: bool) -> Vec<(String, String)> {
    let shown =
        |name: &&str| matches!(*name, "location" | "retry-after") || head && *name != "set-cookie";
    let names = headers.keys().map(|name| name.as_str()).filter(shown);
    names
        .map(|name| (name.to_owned(), header_text(headers, name)))
        .collect()
}

fn header_text(headers: &HeaderMap, name: &str) -> String {
    let values = headers
        .get_all(name)
        .iter()
        .map(|value| String::from_utf8_lossy(value.as_bytes()));
    values.collect::<Vec<_>>().join(", ")
}

fn is_marked(text: &str, mark: &FailureMark) -> bool {
    let body: Value = serde_json::from_str(text).unwrap_or_default();
    body.pointer(mark.pointer)
        .is_some_and(|found| match mark.equals {
            Some(json) => serde_json::from_str(json).is_ok_and(|failure: Value| failure == *found),
            None => !found.is_null(),
        })
}
