use super::conversation::{NONE, judge};
use crate::base::json::{Json, json};
use crate::model::revision::Revision::V2025_11_25;

const CALL: &str =
    r#">"id":1,"method":"tools/call","params":{"name":"t","task":{},"_meta":{"progressToken":7}}"#;

fn task(status: &str) -> Json {
    let time = "2025-11-25T10:00:00Z";
    json!({"taskId": "a", "status": status, "ttl": 1, "createdAt": time, "lastUpdatedAt": time})
}

fn created() -> String {
    format!(r#"<"id":1,"result":{{"task":{}}}"#, task("working"))
}

fn completed() -> String {
    format!(
        r#"<"method":"notifications/tasks/status","params":{}"#,
        task("completed")
    )
}

fn ask(method: &str) -> String {
    format!(r#">"id":2,"method":"tasks/{method}","params":{{"taskId":"a"}}"#)
}

fn answer(result: &Json) -> String {
    format!(r#"<"id":2,"result":{result}"#)
}

#[test]
fn a_task_is_asked_for_and_has_a_new_id() {
    assert_eq!(judge(V2025_11_25, &[CALL, &created()]), NONE);
    assert_eq!(
        judge(
            V2025_11_25,
            &[&CALL.replace(r#""task":{},"#, ""), &created()]
        ),
        ["call-results: t answered with a task, which the call did not ask for"]
    );
    assert_eq!(
        judge(V2025_11_25, &[CALL, &created(), CALL, &created()]),
        ["task-states: The server gave two tasks the same id"]
    );
}

#[test]
fn a_late_reply_does_not_bring_a_task_back() {
    let working = answer(&task("working"));
    assert_eq!(
        judge(V2025_11_25, &[&ask("get"), &completed(), &working]),
        NONE
    );
    assert_eq!(
        judge(V2025_11_25, &[&completed(), &ask("get"), &working]),
        [r#"task-states: A task that had ended is "working" again"#]
    );
}

#[test]
fn cancelling_ends_a_running_task_and_no_other() {
    let cancel = ask("cancel");
    assert_eq!(
        judge(V2025_11_25, &[&cancel, &answer(&task("cancelled"))]),
        NONE
    );
    assert_eq!(
        judge(V2025_11_25, &[&cancel, &answer(&task("working"))]),
        ["task-states: tasks/cancel succeeded, but the task is not cancelled"]
    );
    assert_eq!(
        judge(
            V2025_11_25,
            &[&completed(), &cancel, &answer(&task("completed"))]
        ),
        ["task-states: tasks/cancel did not refuse a task that had ended"]
    );
}

#[test]
fn the_result_of_a_task_is_that_of_a_call_and_names_the_task() {
    let meta = json!({"io.modelcontextprotocol/related-task": {"taskId": "a"}});
    let result = answer(&json!({"content": [], "_meta": meta}));
    assert_eq!(judge(V2025_11_25, &[&ask("result"), &result]), NONE);
    assert_eq!(
        judge(V2025_11_25, &[&ask("result"), &answer(&json!({}))]),
        [
            "call-results: In the result of tasks/result, /content is missing",
            "task-states: The result of tasks/result does not name its task in `_meta`"
        ]
    );
}

#[test]
fn progress_lasts_as_long_as_its_task() {
    let progress =
        r#"<"method":"notifications/progress","params":{"progressToken":7,"progress":1}"#;
    assert_eq!(judge(V2025_11_25, &[CALL, &created(), progress]), NONE);
    assert_eq!(
        judge(V2025_11_25, &[CALL, &created(), progress, progress]),
        ["progress: The progress of t did not increase"]
    );
    assert_eq!(
        judge(V2025_11_25, &[CALL, &created(), &completed(), progress]),
        ["progress: The progress of t went on after its task had ended"]
    );
}
