//! Headless Chromium, driven through its debugging pipe with real keys and clicks.

use std::{
    io::{BufRead, BufReader, Write},
    path::PathBuf,
    process::{Child, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::workspace::Workspace;

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    folder: PathBuf,
}

impl Browser {
    pub fn new(workspace: &Workspace) -> Self {
        let mut process = Command::new("sh")
            .args([
                "-c",
                r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#,
                "sh",
            ])
            .args([
                "--headless",
                "--remote-debugging-pipe",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
            ])
            .args([
                "--disable-sync",
                "--disable-background-networking",
                "--disable-component-update",
                "--window-size=1280,800",
            ])
            .args(
                rustix::process::geteuid()
                    .is_root()
                    .then_some("--no-sandbox"),
            )
            .arg(format!(
                "--user-data-dir={}",
                workspace.path("profile").display()
            ))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self {
            process,
            replies,
            session: Value::Null,
            calls: 0,
            folder: workspace.path(""),
        };
        browser.new_tab();
        browser
    }

    /// Opens a further tab, and returns the one that was in use, for [`Self::switch_to`].
    pub fn new_tab(&mut self) -> Value {
        let before = self.session.take();
        let tab = self.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = self.call(
            "Target.attachToTarget",
            json!({"targetId": tab["targetId"], "flatten": true}),
        );
        self.session = attached["sessionId"].clone();
        self.call(
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        );
        before
    }

    /// Goes on in another tab, and returns the one that was in use.
    pub fn switch_to(&mut self, tab: Value) -> Value {
        std::mem::replace(&mut self.session, tab)
    }

    fn send(&mut self, method: &str, parameters: Value) {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": parameters});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        let _ = write!(
            self.process.stdin.as_ref().unwrap(),
            "{}",
            message.to_string() + "\0"
        );
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.send(method, parameters);
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "the browser has stopped");
            let mut reply: Value = serde_json::from_slice(&bytes).unwrap();
            if reply["id"] == self.calls {
                return reply["result"].take();
            }
        }
    }

    /// `all(SELECTOR)` gives the elements that can be seen.
    pub fn value(&mut self, expression: &str) -> Value {
        let expression = format!(
            "((all) => ({expression}))((selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility()))"
        );
        self.call(
            "Runtime.evaluate",
            json!({"expression": expression, "returnByValue": true}),
        )["result"]["value"]
            .take()
    }

    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(
            self.value(&format!("all({selector:?}).map((one) => one.innerText)")),
        )
        .unwrap()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        let start = Instant::now();
        while self.value(&format!("Boolean({condition})")) != true {
            assert!(
                start.elapsed() < Duration::from_secs(60),
                "never {condition} in {}",
                self.value("document.body.innerText")
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn open(&mut self, address: &str) {
        self.call("Page.navigate", json!({"url": address}));
        self.wait_for(&format!(
            "location.href.startsWith({address:?}) && document.readyState === 'complete'"
        ));
    }

    pub fn open_file(&mut self, name: &str) {
        self.open(&format!("file://{}", self.folder.join(name).display()));
    }

    /// `\n` is Enter, `\t` Tab, `⎋` Escape, and `↑↓→` are the arrows.
    pub fn keys(&mut self, keys: &str) {
        for letter in keys.chars() {
            let own = letter.to_string();
            let (key, code, text) = match letter {
                '\n' => ("Enter", 13, "\r"),
                '\t' => ("Tab", 9, ""),
                '⎋' => ("Escape", 27, ""),
                '↑' => ("ArrowUp", 38, ""),
                '→' => ("ArrowRight", 39, ""),
                '↓' => ("ArrowDown", 40, ""),
                _ => (own.as_str(), 0, own.as_str()),
            };
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": "keyDown", "key": key, "windowsVirtualKeyCode": code, "text": text}),
            );
            if letter == ' ' {
                self.call(
                    "Input.dispatchKeyEvent",
                    json!({"type": "keyUp", "key": key}),
                );
            }
        }
    }

    /// Into the field that has the focus, all at once.
    pub fn paste(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    /// The middle of the first that fits.
    pub fn point_at(&mut self, selector: &str) -> [f64; 2] {
        let middle = "(one.scrollIntoView({block: 'center'}), (({x, y, width, height}) => [x + width / 2, y + height / 2])(one.getBoundingClientRect()))";
        serde_json::from_value(self.value(&format!("((one) => {middle})(all({selector:?})[0])")))
            .unwrap_or_else(|_| panic!("no {selector}"))
    }

    pub fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        for (kind, [x, y]) in [
            ("mousePressed", from),
            ("mouseMoved", to),
            ("mouseReleased", to),
        ] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
            );
        }
    }

    pub fn click(&mut self, selector: &str) {
        let point = self.point_at(selector);
        self.drag(point, point);
    }

    pub fn double_click(&mut self, selector: &str) {
        let [x, y] = self.point_at(selector);
        for (count, kind) in [1, 2]
            .into_iter()
            .flat_map(|count| [(count, "mousePressed"), (count, "mouseReleased")])
        {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": count}),
            );
        }
    }

    /// Clicks the first visible button whose text starts with these words.
    pub fn press(&mut self, words: &str) {
        self.value(&format!(
            "all('button').forEach((one) => one.toggleAttribute('data-wanted', one.innerText.startsWith({words:?})))"
        ));
        self.click("[data-wanted]");
    }

    /// Chooses the first option of a list whose text has these words.
    pub fn choose(&mut self, list: &str, words: &str) {
        let chosen = self.value(&format!(
            "((list) => ((list.value = [...list.options].find((one) => one.text.includes({words:?})).value), list.dispatchEvent(new Event('change'))))(all({list:?})[0])"
        ));
        assert_eq!(chosen, true, "no {words} in {:?}", self.texts(list));
    }

    /// The text of the first element that fits.
    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        self.texts(selector).remove(0)
    }

    /// All the text of the page as it is printed, whether or not it can be seen there.
    pub fn printed(&mut self) -> String {
        let pdf = self.call("Page.printToPDF", json!({}));
        std::fs::write(self.folder.join("printed"), pdf["data"].as_str().unwrap()).unwrap();
        let text = Command::new("sh")
            .args(["-c", "base64 -d printed | pdftotext -layout - -"])
            .current_dir(&self.folder)
            .output();
        String::from_utf8(text.unwrap().stdout).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = Value::Null;
        self.send("Browser.close", json!({}));
        let _ = self.process.wait();
    }
}
