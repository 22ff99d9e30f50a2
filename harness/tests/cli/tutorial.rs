//! Follows the manual as a reader would: saves the files that a page shows and runs its commands.
//!
//! The code blocks of a page are taken in order, in one scratch folder:
//!
//! - A `yaml`, `toml` or `log` block whose first line is `# NAME` is saved as the file NAME.
//! - A `diff` block whose first line is `# NAME` edits that file.
//! - In a `console` block, a line that starts with `$ ` is run, and the lines below it are what it
//!   prints. A line of `...` stands for any lines, and ` ...` at the end for the rest of a line.
//!   A command must exit 0, unless `$ echo $?` follows it and shows another code.
//! - Other blocks are not run.

use crate::support::{BINARY, Folder, read_from_repository};
use std::path::Path;

struct Block<'a> {
    language: &'a str,
    text: &'a str,
}

impl Block<'_> {
    fn file_name(&self) -> Option<&str> {
        self.text.lines().next()?.strip_prefix("# ")
    }
}

fn blocks(page: &str) -> impl Iterator<Item = Block<'_>> {
    // Every second piece lies between an opening and a closing fence.
    page.split("\n```").skip(1).step_by(2).map(|block| {
        let (language, text) = block.split_once('\n').unwrap();
        Block { language, text }
    })
}

/// One command of a `console` block, with what the page says that it does.
struct ShownCommand<'a> {
    line: &'a str,
    output: Vec<&'a str>,
    exit_code: i32,
}

fn commands(console: &str) -> Vec<ShownCommand<'_>> {
    let mut commands: Vec<ShownCommand> = Vec::new();
    let mut lines = console.lines();
    while let Some(line) = lines.next() {
        match line.strip_prefix("$ ") {
            Some("echo $?") => {
                commands.last_mut().unwrap().exit_code = lines.next().unwrap().parse().unwrap();
            }
            Some(line) => commands.push(ShownCommand {
                line,
                output: Vec::new(),
                exit_code: 0,
            }),
            None => commands.last_mut().unwrap().output.push(line),
        }
    }
    commands
}

/// Whether `printed` is all of what is `shown`, and no more than its `...` leave room for.
fn is_as_shown(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([], _) => printed.is_empty(),
        (["...", rest @ ..], _) => {
            (0..=printed.len()).any(|left_out| is_as_shown(rest, &printed[left_out..]))
        }
        ([shown_line, shown_rest @ ..], [line, rest @ ..]) => {
            is_same_line(shown_line, line) && is_as_shown(shown_rest, rest)
        }
        (_, []) => false,
    }
}

/// Compares word by word, since the padding of a column depends on its longest entry.
fn is_same_line(shown: &str, printed: &str) -> bool {
    let shown: Vec<_> = shown.split_whitespace().collect();
    let printed: Vec<_> = printed.split_whitespace().collect();
    match shown.strip_suffix(&["..."]) {
        Some(start) => printed.starts_with(start),
        None => printed == shown,
    }
}

/// Runs `mcp-conform ARGUMENTS` with the binary on the `PATH`, where the pages expect it.
fn conform(folder: &Folder, arguments: &str, exit_code: i32) -> String {
    let mut command = folder.command(arguments);
    command.env("PATH", Path::new(BINARY).parent().unwrap());
    let output = folder.finish(&mut command).exits(exit_code);
    output.stdout + &output.stderr
}

fn run(folder: &Folder, command: &ShownCommand) {
    let printed = match command.line.split_once(' ') {
        Some(("mcp-conform", arguments)) => conform(folder, arguments, command.exit_code),
        Some(("cat", name)) => folder.read(name),
        _ => panic!("this test cannot run `{}`", command.line),
    };
    let lines: Vec<_> = printed.lines().collect();
    assert!(
        is_as_shown(&command.output, &lines),
        "for `{}` the page shows\n{}\nbut it printed\n{printed}",
        command.line,
        command.output.join("\n")
    );
}

fn edit(folder: &Folder, name: &str, diff: &str) {
    let mut before = String::new();
    let mut after = String::new();
    for line in diff.lines().skip(1) {
        let (sign, text) = line.split_at(1);
        if sign != "+" {
            before += &format!("{text}\n");
        }
        if sign != "-" {
            after += &format!("{text}\n");
        }
    }
    let file = folder.read(name);
    assert_eq!(file.matches(&before).count(), 1, "{before}in\n{file}");
    folder.write(name, file.replace(&before, &after));
}

/// Does all that the page says, and returns the number of commands that ran.
fn follow(page: &str, folder: &Folder) -> usize {
    let mut count = 0;
    for block in blocks(page) {
        match (block.language, block.file_name()) {
            ("yaml" | "toml" | "log", Some(name)) => {
                folder.write(name, format!("{}\n", block.text))
            }
            ("diff", Some(name)) => edit(folder, name, block.text),
            ("console", _) => {
                for command in commands(block.text) {
                    run(folder, &command);
                    count += 1;
                }
            }
            _ => {}
        }
    }
    count
}

#[test]
fn the_tutorial_works_as_written() {
    let Some(page) = read_from_repository("docs/tutorial.md") else {
        return;
    };
    let folder = Folder::new();
    let count = follow(&page, &folder);
    assert!(count >= 10, "only {count} commands were found");

    let junit = folder.read("reports/junit.xml");
    assert!(junit.contains(r#"<testcase name="greet/uses-the-name""#));
    assert!(junit.contains("waits for the next SDK release"));

    // The workflow cannot run here. It is an excerpt of the recipe, which `ci/check recipes` tests.
    let recipe = read_from_repository("ci/recipes/github.yml").unwrap();
    let mut recipe_lines = recipe.lines();
    for line in folder.read(".github/workflows/mcp.yml").lines().skip(1) {
        let found = recipe_lines.any(|recipe_line| recipe_line == line);
        assert!(found, "the recipe lacks the line {line:?}");
    }
}

#[test]
fn the_commands_of_the_other_pages_print_what_is_shown() {
    for name in [
        "authorization",
        "cases",
        "clients-and-proxies",
        "commands",
        "config",
        "limits",
        "output",
        "protocol",
        "recording",
        "roundtrips",
        "sdks",
    ] {
        let Some(page) = read_from_repository(&format!("docs/{name}.md")) else {
            return;
        };
        assert!(follow(&page, &Folder::new()) > 0, "{name} runs nothing");
    }
}

#[test]
fn output_that_differs_from_the_page_is_noticed() {
    let printed = ["one", "two and more", "three"];
    assert!(is_as_shown(&["...", "two ...", "three"], &printed));
    assert!(!is_as_shown(&["...", "two", "..."], &printed));
    assert!(!is_as_shown(&["one", "three"], &printed));
    assert!(!is_as_shown(&["...", "three", "...", "one"], &printed));
    assert!(!is_as_shown(&["one"], &printed));
}
