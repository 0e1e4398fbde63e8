//! The process in which a script runs.

use std::io::{self, Read, Write};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::BASE64_STANDARD;
use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Object, Runtime};

use super::{limits, protocol, sandbox};

/// Less than the smallest main thread has, which is 1 MiB on Windows.
const STACK: usize = 768 << 10;

/// Turns this process into the engine of a script, if a server with `--scripts` started it for that. It then
/// never returns.
///
/// [`run`](crate::run) and `hosted` begin with this. Call it yourself, first in `main`, if your program does
/// anything before them: the engine has no environment and must open nothing.
pub fn enter_script_engine() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == protocol::FLAG) {
        std::process::exit(match serve() {
            Err(rquickjs::Error::Exception | rquickjs::Error::Allocation) => protocol::OUT_OF_MEMORY,
            _ => 1,
        });
    }
}

/// Takes turns with the server until that closes the pipe.
fn serve() -> rquickjs::Result<()> {
    sandbox::enter()?;
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(limits::MEMORY);
    runtime.set_max_stack_size(STACK);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(|context, promise, reason, is_handled| {
        let note = context.globals().get::<_, Function>("__noteRejection");
        // Without memory for the note, the script is about to fail anyway.
        note.and_then(|note| note.call::<_, ()>((promise, reason, is_handled))).ok();
    })));
    Context::full(&runtime)?.with(|context| {
        let set_up: Function = context.eval_with_options(include_str!("prelude.js"), source("prelude"))?;
        let prelude: Object = set_up.call((host(&context)?, read_piece()?))?;
        // On the code's first line, so that lines keep their numbers.
        let code = format!("(async function () {{{}\n}})", read_piece()?.replace('\0', "\\0"));
        match context.eval_with_options::<rquickjs::Value, _>(code, source("script")) {
            Ok(script) => prelude.get::<_, Function>("start")?.call::<_, ()>((script,))?,
            Err(_) => prelude.get::<_, Function>("fail")?.call::<_, ()>((context.catch(),))?,
        }
        let (tell, rest): (Function, Function) = (prelude.get("tell")?, prelude.get("rest")?);
        loop {
            // Only a job of `queueMicrotask` throws, and the others still run.
            while context.drain_jobs().is_err() {}
            rest.call::<_, ()>(())?;
            let (head, body) = (read_piece()?, read_piece()?);
            let is_exacting = has_long_number(&body);
            tell.call::<_, ()>((head, body, is_exacting))?;
        }
    })
}

fn source(name: &str) -> EvalOptions {
    let mut options = EvalOptions::default();
    (options.filename, options.strict) = (Some(name.into()), false);
    options
}

/// All that leads out of JavaScript.
fn host<'js>(context: &Ctx<'js>) -> rquickjs::Result<Object<'js>> {
    let host = Object::new(context.clone())?;
    host.set("say", Function::new(context.clone(), say)?)?;
    let hear = || -> rquickjs::Result<String> { Ok((read_piece()?, read_piece()?).0) };
    host.set("hear", Function::new(context.clone(), hear)?)?;
    host.set("encode", Function::new(context.clone(), |text: String| BASE64_STANDARD.encode(text))?)?;
    host.set("decode", Function::new(context.clone(), from_base64)?)?;
    Ok(host)
}

/// Takes both alphabets, and the line breaks that GitHub puts in.
fn from_base64(data: String) -> Option<String> {
    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let data = data.split_whitespace().collect::<String>().replace('-', "+").replace('_', "/");
    String::from_utf8(GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(data).ok()?).ok()
}

/// Whether JSON may hold a number that a double cannot. Reading it exactly takes several times as long.
fn has_long_number(json: &str) -> bool {
    let is_long = |value: &[u8]| {
        let start = value.iter().skip_while(|byte| byte.is_ascii_whitespace() || **byte == b'-');
        start.take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count() > 15
    };
    json.as_bytes().split(|byte| matches!(byte, b':' | b',' | b'[')).any(is_long)
}

fn say(line: String) -> rquickjs::Result<()> {
    Ok(io::stdout().write_all((line + "\n").as_bytes())?)
}

fn read_piece() -> io::Result<String> {
    let mut length = [0; 4];
    io::stdin().read_exact(&mut length)?;
    let mut piece = vec![0; u32::from_le_bytes(length) as usize];
    io::stdin().read_exact(&mut piece)?;
    String::from_utf8(piece).map_err(io::Error::other)
}
