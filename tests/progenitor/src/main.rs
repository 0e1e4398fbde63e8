//! `progenitor-peer BASE_URL KEY < calls.json` makes each call through progenitor's typed client,
//! and prints its status. An answer that does not fit its generated type ends the program.

use std::error::Error;
use std::fmt::Debug;
use std::{env, io};

use progenitor_client::ResponseValue;
use reqwest::header::{AUTHORIZATION, HeaderMap};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[allow(warnings, clippy::all)] // progenitor's code, not ours
mod generated {
    include!(concat!(env!("OUT_DIR"), "/client.rs"));
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, base_url, key] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: progenitor-peer BASE_URL KEY < calls.json".into());
    };
    let headers = HeaderMap::from_iter([(AUTHORIZATION, format!("Bearer {key}").parse()?)]);
    let http = reqwest::Client::builder().default_headers(headers).build()?;
    let client = generated::Client::new_with_client(base_url, http);
    for call in serde_json::from_reader::<_, Vec<Call>>(io::stdin())? {
        println!("{}", generated::send(&client, &call).await);
    }
    Ok(())
}

#[derive(Deserialize)]
struct Call {
    /// `METHOD /path`
    operation: String,
    #[serde(default)]
    params: Value,
    #[serde(default)]
    body: Value,
}

impl Call {
    fn get<T: DeserializeOwned>(&self, name: &str) -> T {
        let value = match name {
            "body" => &self.body,
            _ => &self.params[name],
        };
        T::deserialize(value).unwrap_or_else(|error| panic!("{} {name}: {error}", self.operation))
    }
}

fn status<T, E: Debug>(answer: Result<ResponseValue<T>, progenitor_client::Error<E>>) -> u16 {
    match answer {
        Ok(response) => response.status().as_u16(),
        Err(progenitor_client::Error::ErrorResponse(response)) => response.status().as_u16(),
        Err(error) => panic!("{error}"),
    }
}
