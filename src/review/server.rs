//! The HTTP server of the marking page. It has three paths: the page, its script, and `state`, which also takes each
//! change.

use std::{
    io::Read,
    net::{Ipv4Addr, TcpListener},
    sync::{Arc, Mutex},
};

use askama::Template;
use oxhttp::{
    Server,
    model::{Body, Method, Request, Response, StatusCode},
};
use serde::Deserialize;

use super::{
    change::Change,
    guard::Guard,
    locked,
    state::ReviewState,
    view::{self, TabView},
};
use crate::error::{Result, usage};

const MAX_BODY_BYTES: u64 = 1 << 20;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The template of the page. The script fills it in.
#[derive(Template)]
#[template(path = "review.html")]
struct Page {
    hides_names: bool,
}

/// The body of a request to `state`: what the tab shows, and the change to make, if any.
#[derive(Deserialize)]
struct PageRequest {
    sight: TabView,
    change: Option<Change>,
}

fn reply(status: StatusCode, kind: &str, content: impl Into<Body>) -> Response<Body> {
    let response = Response::builder()
        .status(status)
        .header("content-type", format!("{kind}; charset=utf-8"))
        .header("content-security-policy", POLICY)
        .header("x-content-type-options", "nosniff")
        .header("referrer-policy", "same-origin")
        .header("cache-control", "no-store");
    response.body(content.into()).unwrap_or_default()
}

/// Makes the change, and replies with the tab's new content. The reply is `null` if the tab is up to date.
fn answer(asked: PageRequest, review: &mut ReviewState) -> Response<Body> {
    review.refresh();
    if asked.change.is_none() && asked.sight.revision == Some(review.revision) {
        return reply(StatusCode::OK, "application/json", "null");
    }
    let refusal = asked
        .change
        .and_then(|change| change.carry_out(&asked.sight, review).err());
    let mut state = view::state(review, &asked.sight);
    state["refusal"] = refusal.map(|error| error.to_string()).into();
    reply(StatusCode::OK, "application/json", state.to_string())
}

fn handle(
    request: &mut Request<Body>,
    guard: &Guard,
    review: &Mutex<ReviewState>,
) -> Response<Body> {
    let plain = |status, text: String| reply(status, "text/plain", text);
    let Some(path) = guard.admit(request).map(str::to_owned) else {
        return plain(
            StatusCode::FORBIDDEN,
            "Open the address that `grader review` printed, in full.\n".into(),
        );
    };
    match (request.method(), path.as_str()) {
        (&Method::GET, "") => {
            let page = Page {
                hides_names: locked(review).request.hides_names,
            };
            reply(StatusCode::OK, "text/html", page.to_string())
        }
        (&Method::GET, "review.js") => reply(
            StatusCode::OK,
            "text/javascript",
            concat!(
                include_str!("page/show.js"),
                include_str!("page/edit.js"),
                include_str!("page/deductions.js"),
                include_str!("page/parts.js"),
                include_str!("page/questions.js"),
                include_str!("page/keys.js")
            ),
        ),
        (&Method::POST, "state") => match serde_json::from_reader(std::io::BufReader::new(
            request.body_mut().take(MAX_BODY_BYTES),
        )) {
            Ok(asked) => answer(asked, &mut locked(review)),
            Err(cause) => plain(
                StatusCode::BAD_REQUEST,
                format!("The request is too long, or not the page's own: {cause}\n"),
            ),
        },
        _ => plain(StatusCode::NOT_FOUND, "There is nothing here.\n".into()),
    }
}

/// Starts the server on the loopback address, and returns the page's address.
pub fn start(port: Option<u16>, review: Arc<Mutex<ReviewState>>) -> Result<String> {
    let guard = Arc::new(Guard::new()?);
    let listen = || {
        // The server cannot tell which port it was given, so a free one is found first.
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0)))?.local_addr()?;
        let (guard, review) = (guard.clone(), review.clone());
        Server::new(move |request| handle(request, &guard, &review))
            .bind(free)
            .spawn()
            .map(|_| free)
    };
    match listen().or_else(|_| listen()) {
        Ok(place) => Ok(format!("http://{place}/{}/", guard.secret)),
        Err(cause) => Err(usage!(
            "cannot listen on this machine's own address: {cause}; give another --port"
        )),
    }
}
