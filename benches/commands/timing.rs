//! What one run costs.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use itertools::Itertools;
use serde_json::{Value, json};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    /// The peak of resident memory.
    pub megabytes: f64,
}

impl Cost {
    /// `None` unless it exits with one of `statuses`.
    pub fn of(command: &mut Command, statuses: &[i32]) -> Option<Self> {
        let start = Instant::now();
        let ended = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?.wait4().ok()?;
        let megabytes = ended.rusage.maxrss as f64 / f64::from(1 << 20);
        statuses.contains(&ended.status.code()?).then(|| Self { megabytes, ..Self::since(start) })
    }

    fn since(start: Instant) -> Self {
        Self { milliseconds: start.elapsed().as_secs_f64() * 1e3, megabytes: 0.0 }
    }

    /// With the largest memory of any run.
    pub fn median(runs: usize, run: &mut dyn FnMut() -> Option<Self>) -> Option<Self> {
        let costs: Vec<_> = (0..runs).map(|_| run()).collect::<Option<_>>()?;
        Some(Self {
            milliseconds: costs.iter().map(|cost| cost.milliseconds).sorted_by(f64::total_cmp).nth(runs / 2)?,
            megabytes: costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max),
        })
    }

    pub fn against(cost: Option<Self>, peer: Option<Self>) -> String {
        let Some(Self { milliseconds, .. }) = cost else { return "failed".to_owned() };
        let ratio = peer.map(|peer| format!(" ({:.1}×)", peer.milliseconds / milliseconds));
        format!("{milliseconds:.0}{}", ratio.unwrap_or_default())
    }
}

/// A running `karmap mcp`.
pub struct Mcp {
    server: Child,
    replies: BufReader<ChildStdout>,
    requests: u32,
}

impl Mcp {
    pub fn start(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut this = Self { replies: BufReader::new(server.stdout.take().unwrap()), server, requests: 0 };
        let client = json!({"name": "benchmark", "version": "1"});
        this.request("initialize", &json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        this.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        this
    }

    pub fn call(&mut self, call: &Value) -> Option<Cost> {
        let start = Instant::now();
        let reply = self.request("tools/call", call);
        reply["result"].get("structuredContent").map(|_| Cost::since(start))
    }

    fn request(&mut self, method: &str, params: &Value) -> Value {
        self.requests += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}));
        serde_json::from_str(&(&mut self.replies).lines().next().unwrap().unwrap()).unwrap()
    }

    fn send(&mut self, message: Value) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.server.wait();
    }
}
