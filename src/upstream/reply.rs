//! A response, read to its end: text exactly as it came, or the measure of a file.

use std::sync::Arc;

use mime::Mime;
use reqwest::Response;
use reqwest::header::RETRY_AFTER;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::body::{Body, End};
use super::media::{self, has_syntax, is_binary};
use super::outcome::{self, Outcome};
use super::text::{decode, starts_like_json};
use super::unpack::Compression;
use super::{Destination, Exchange, Fault, Image, Share, headers, redirect, sign_in};
use crate::json;
use crate::request::Output;
use crate::table::Api;

const DESCRIBED: &str = "This is a file, so it is described and not sent. `view: true` shows an image. `save_to` saves a file where the server has `--files`, and a person can with its `call --output` command.";

const UNCUT: &str =
    "This is a file that may hold sensitive fields, which cannot be cut from it. So it is neither shown nor saved.";

const SIGN_IN: &str =
    "This is a redirect to a sign-in page, so nothing was done. The credential or the base URL is wrong.";

const NO_LOGIN: &str = "This server has no credential. A person can sign in with its `login` command.";

const WEB_PAGE: &str = "This is a web page, and the API should have sent JSON. It may be a sign-in page or a proxy's, or the base URL may be wrong.";

/// What the API answered. It holds no secret of the caller's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub status: u16,
    /// Whether the API did not do what was asked, as its status or its body says.
    pub failed: bool,
    /// Whether a write that failed may have taken effect all the same.
    #[serde(skip)]
    pub may_have_acted: bool,
    /// The headers worth showing, with names in lower case.
    pub headers: Vec<(String, String)>,
    pub content: Content,
    /// What the caller must be told about the content.
    pub notice: Map<String, Value>,
    /// Counts its content against its caller's memory.
    #[serde(skip)]
    pub share: Option<Arc<Share>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Content {
    Text(String),
    File { content_type: String, size_bytes: u64, note: String, image: Option<Image> },
}

pub(super) async fn read(
    response: Response,
    exchange: &Exchange<'_>,
    api: &Api,
    deadline: Instant,
    share: &mut Share,
) -> Result<Reply, Fault> {
    let Exchange { caller, operation, request, .. } = *exchange;
    let status = response.status().as_u16();
    let content_type = headers::text(response.headers(), "content-type");
    let by_status = outcome::of_status(status, operation.writes(), response.headers().contains_key(RETRY_AFTER));
    let asks_to_sign_in = redirect::target(&response).is_some_and(|target| sign_in::is_page(&target, response.url()));
    let mut headers = headers::shown(&response, api, operation);
    for (_, value) in &mut headers {
        caller.credential.scrub(value);
    }
    let mut notice = Map::new();
    let content = content(response, exchange, &content_type, deadline, share, &mut notice).await?;

    let text = match &content {
        Content::Text(text) => text.as_str(),
        Content::File { .. } => "",
    };
    let asked_for_html =
        || request.headers.iter().any(|(name, value)| name.eq_ignore_ascii_case("accept") && value.contains("html"));
    let outcome = if asks_to_sign_in {
        notice.insert("problem".into(), SIGN_IN.into());
        Outcome::Refused
    } else if status < 300 && operation.promises_json && outcome::is_web_page(text, &content_type) && !asked_for_html()
    {
        notice.insert("problem".into(), WEB_PAGE.into());
        Outcome::Unknown
    } else {
        let mark = api.failure.as_ref().filter(|_| operation.outside.is_none() && by_status == Outcome::Done);
        mark.and_then(|mark| outcome::of_mark(text, mark)).unwrap_or(by_status)
    };
    if status == 401 && caller.credential.token.awaits_login() {
        notice.insert("problem".into(), NO_LOGIN.into());
    }
    let (failed, may_have_acted) = (outcome != Outcome::Done, outcome == Outcome::Unknown);
    Ok(Reply { status, failed, may_have_acted, headers, content, notice, share: None })
}

async fn content(
    response: Response,
    exchange: &Exchange<'_>,
    content_type: &str,
    deadline: Instant,
    share: &mut Share,
    notice: &mut Map<String, Value>,
) -> Result<Content, Fault> {
    let credential = &exchange.caller.credential;
    let (status, media) = (response.status().as_u16(), media::parse(content_type));
    let coding = headers::text(response.headers(), "content-encoding").to_ascii_lowercase();
    let compression = Compression::named(&coding);
    let is_opaque = compression == Compression::Other;
    if is_opaque && exchange.operation.method != "HEAD" {
        let remark = format!("The body is compressed as {coding}, which was not asked for.");
        notice.insert("content_encoding".into(), remark.into());
    }
    let destination = if status < 300 { exchange.destination } else { Destination::default() };
    let is_edited = destination.is_edited;
    let is_labelled_a_file = status < 300 && media.as_ref().is_some_and(is_binary);

    let mut body = Body::new(response, compression, deadline);
    let decoded = if is_opaque || is_labelled_a_file && !is_edited {
        Err(if destination.view { body.start(share, exchange.operation.writes()).await?.0 } else { Vec::new() })
    } else {
        let (start, end) = body.start(share, exchange.operation.writes()).await?;
        let charset = media.as_ref().and_then(media::charset);
        let is_labelled_text = media.as_ref().is_some_and(media::is_text) || status >= 400 && charset.is_some();
        // Text that is too long to hold, or that decoding would change, is saved as it came.
        let is_saved_raw = || {
            let text = || decode(start.clone(), charset, is_labelled_text, end, &mut Map::new());
            end == End::TooLong
                || str::from_utf8(&start).is_err() && !text().is_ok_and(|mut text| credential.scrub(&mut text))
        };
        match destination.output {
            // JSON is edited whatever its label says.
            Some(_) if is_edited && starts_like_json(&start) => decode(start, charset, true, end, notice),
            Some(_) if is_labelled_a_file || !is_edited && is_saved_raw() => Err(start),
            _ => decode(start, charset, is_labelled_text, end, notice),
        }
        .map(|text| (text, end))
    };
    let (content, end) = match decoded {
        Ok((text, End::TooLate)) if !is_stream(&text, media.as_ref()) => return Err(Fault::Late),
        Ok((mut text, end)) => {
            if credential.scrub(&mut text) {
                notice.insert("scrubbed".into(), "The answer repeated the credential, which was replaced.".into());
            }
            (Content::Text(text), end)
        }
        // What cannot be read cannot be edited. Only a person may have it all the same.
        Err(start) if is_edited && (is_opaque || destination.output.is_none_or(Output::is_in_folder)) => {
            file(start, body, content_type.into(), Destination::default(), UNCUT).await?
        }
        Err(start) => file(start, body, content_type.into(), destination, DESCRIBED).await?,
    };
    notice.extend(shortfall(end).map(|remark| ("incomplete".into(), remark.into())));
    Ok(content)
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

/// Measures a file, and saves or shows it if that was asked for. If neither was, its note is `otherwise`.
async fn file(
    start: Vec<u8>,
    body: Body,
    content_type: String,
    Destination { output, view, .. }: Destination<'_>,
    otherwise: &str,
) -> Result<(Content, End), Fault> {
    let viewed = view.then(|| start.clone());
    let (size_bytes, end) = match output {
        Some(output) => body.save(start, output.open().map_err(Fault::Unsaved)?).await.inspect(|_| output.keep())?,
        None => body.measure(start.len() as u64).await?,
    };
    let image = viewed.map(|start| Image::new(&start, size_bytes, end == End::Whole));
    let saved = output.map(|output| format!("Saved to {}.", output.path.display()));
    let shown = image.as_ref().map(|image| image.as_ref().map_or_else(ToString::to_string, |_| "It is shown.".into()));
    let note = saved.into_iter().chain(shown).reduce(|saved, shown| format!("{saved} {shown}"));
    let (note, image) = (note.unwrap_or_else(|| otherwise.into()), image.and_then(Result::ok));
    let content = match size_bytes {
        0 => Content::Text(String::new()),
        _ => Content::File { content_type, size_bytes, note, image },
    };
    Ok((content, end))
}
