//! What the MCP server does with requests that it cannot take. `tests/clients` has the rest.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

/// The reply to each line, after the greeting.
fn replies(lines: &[String]) -> Vec<Value> {
    let mut server = Command::new(env!("CARGO_BIN_EXE_karmap"));
    server.current_dir(Repo::fixture().root).args(["--no-cache", "mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = server.spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());

    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let greeting = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client});
    let greeting = format!("{greeting}\n{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));

    let replies = [&greeting].into_iter().chain(lines).map(|line| {
        writeln!(input, "{line}").unwrap();
        serde_json::from_str(&output.next().unwrap().unwrap()).unwrap()
    });
    let replies = replies.collect();

    drop(input);
    assert!(server.wait().unwrap().success());
    replies
}

/// With its `id` last, as the TypeScript SDK writes it.
fn call(id: u32, tool: &str, arguments: Value) -> String {
    let params = json!({"name": tool, "arguments": arguments});
    format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":{id}}}"#)
}

#[test]
fn every_bad_request_gets_a_short_answer_and_the_server_goes_on() {
    let found = replies(&[
        "{\"jsonrpc\": ".to_owned(),
        r#"{"id": 2, "method": 3}"#.to_owned(),
        call(3, "locate", json!({"log": "x".repeat(17 << 20)})),
        call(4, "list", json!({"what": "flags", "component": "é".repeat(100_000)})),
        call(5, &"x".repeat(100_000), json!({})),
        call(6, "verify", json!({"values": "installMode: agent"})),
    ]);
    let codes = found.iter().map(|reply| format!("{} {}", reply["id"], reply["error"]["code"]));

    assert_eq!(
        Vec::from_iter(codes),
        ["0 null", "null -32700", "2 -32600", "3 -32600", "4 null", "5 -32602", "6 null"]
    );
    assert_has(&found[0]["result"]["instructions"].to_string(), "at most 16 MiB");
    assert_has(&found[3]["error"]["message"].to_string(), "at most 16 MiB");
    assert!(found[4]["result"]["isError"] == true && found[4..6].iter().all(|reply| reply.to_string().len() < 5000));
    assert_eq!(found[6]["result"]["structuredContent"]["component"], "karmada-agent");
}
