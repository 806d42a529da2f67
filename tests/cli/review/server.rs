//! A running `grader review`, and a tab that talks to it without a browser.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::workspace::{Ran, Workspace};

pub struct Server {
    process: Option<Child>,
    pub address: String,
}

impl Server {
    pub fn start(workspace: &Workspace, arguments: &str) -> Self {
        let mut process = workspace
            .command(&format!("review {arguments}"))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        match line.trim().strip_prefix("Open ") {
            Some(address) => Self {
                process: Some(process),
                address: address.into(),
            },
            None => panic!("{:?}", Ran::from(process.wait_with_output().unwrap())),
        }
    }

    /// As Ctrl-C does.
    pub fn stop(mut self) -> Ran {
        let process = self.process.take().unwrap();
        kill_process(Pid::from_child(&process), Signal::INT).unwrap();
        Ran::from(process.wait_with_output().unwrap()).exits(0)
    }

    pub fn host(&self) -> &str {
        self.address.split('/').nth(2).unwrap()
    }

    pub fn secret(&self) -> &str {
        self.address.split('/').nth(3).unwrap()
    }

    /// The status and the body. `headers` end in a line break.
    pub fn request(&self, start: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(self.host()).unwrap();
        let request = format!(
            "{start} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        (
            reply[9..12].parse().unwrap(),
            reply.split_once("\r\n\r\n").unwrap().1.into(),
        )
    }

    fn ask(&self, question: Value) -> Value {
        let headers = format!(
            "Host: {}\r\nContent-Type: application/json\r\n",
            self.host()
        );
        let (_, body) = self.request(
            &format!("POST /{}/state", self.secret()),
            &headers,
            &question.to_string(),
        );
        serde_json::from_str(&body).unwrap_or_else(|_| panic!("{body}"))
    }

    /// What a tab shows of the hand-in at this place in the list.
    pub fn tab(&self, position: usize) -> Value {
        let key =
            self.ask(json!({"sight": {"hides_names": false}}))["list"][position]["key"].take();
        self.ask(json!({"sight": {"hides_names": false, "hand_in": key}}))
    }

    /// What the tab shows after it.
    pub fn change(&self, tab: &Value, change: Value) -> Value {
        let sight = json!({"hides_names": false, "hand_in": tab["open"]["key"], "version": tab["open"]["version"]});
        self.ask(json!({"sight": sight, "change": change}))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}
