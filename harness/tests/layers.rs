//! Reads the imports of the source, and holds them against the layers of docs/architecture.md.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use syn::visit::{self, Visit};

/// From the bottom up. The built-in servers stand beside `base`, and import no layer.
const LAYERS: [&str; 10] = [
    "base", "schema", "model", "talk", "case", "judge", "drive", "run", "report", "cli",
];
const SERVERS: [&str; 2] = ["faulty", "sound"];

/// Such as `["talk", "wire", "http"]`.
type ModulePath = Vec<String>;

/// What one file names. Test code is left out.
#[derive(Default)]
struct Module {
    /// Every path, as it is written.
    paths: Vec<ModulePath>,
    /// The names that `use` brings in, which other modules can reach through this one.
    aliases: BTreeMap<String, ModulePath>,
    /// Each `mod NAME;`, with the file that its `#[path]` gives.
    children: Vec<(String, Option<String>)>,
}

impl Module {
    fn parse(source: &str) -> Self {
        let mut module = Self::default();
        module.visit_file(&syn::parse_file(source).unwrap());
        module
    }

    fn add_use(&mut self, mut path: ModulePath, tree: &syn::UseTree) {
        let (name, alias) = match tree {
            syn::UseTree::Path(part) => {
                path.push(part.ident.to_string());
                return self.add_use(path, &part.tree);
            }
            syn::UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use(path.clone(), item);
                }
                return;
            }
            syn::UseTree::Glob(_) => return self.paths.push(path),
            syn::UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
            syn::UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
        };
        if name == "self" {
            self.aliases
                .insert(path.last().unwrap().clone(), path.clone());
        } else {
            path.push(name.to_string());
            self.aliases.insert(alias.to_string(), path.clone());
        }
        self.paths.push(path);
    }

    /// The arguments of a macro are not parsed, so their paths are found among the tokens.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut path = ModulePath::new();
        let mut colons = 0;
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
                TokenTree::Ident(name) => {
                    self.add_written(std::mem::replace(&mut path, vec![name.to_string()]));
                }
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
            colons = 0;
        }
        self.add_written(path);
    }

    /// A lone name is a variable or something that `use` has brought in.
    fn add_written(&mut self, path: ModulePath) {
        if path.len() > 1 {
            self.paths.push(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_use(Vec::new(), &item.tree);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if !is_for_tests(&item.attrs) {
            assert!(item.content.is_none(), "give `{}` a file", item.ident);
            self.children
                .push((item.ident.to_string(), file_named_by(&item.attrs)));
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_written(
            path.segments
                .iter()
                .map(|part| part.ident.to_string())
                .collect(),
        );
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    /// `pub(in crate::talk)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    let mut lists = attributes
        .iter()
        .filter_map(|attribute| attribute.meta.require_list().ok());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

fn file_named_by(attributes: &[syn::Attribute]) -> Option<String> {
    let attribute = attributes
        .iter()
        .find(|attribute| attribute.path().is_ident("path"))?;
    match &attribute.meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Str(file),
            ..
        }) => Some(file.value()),
        _ => None,
    }
}

#[derive(Default)]
struct Source(BTreeMap<ModulePath, Module>);

impl Source {
    fn of_project() -> Self {
        let mut source = Self::default();
        source.read(
            Vec::new(),
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("harness/src/lib.rs"),
        );
        source
    }

    /// From pairs such as `("base::json", "use super::text;")`.
    fn of_files(files: &[(&str, &str)]) -> Self {
        let modules = files.iter().map(|(name, text)| {
            let path = name.split("::").map(str::to_owned).collect();
            (path, Module::parse(text))
        });
        Self(modules.collect())
    }

    fn read(&mut self, path: ModulePath, file: &Path) {
        let text =
            std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
        let module = Module::parse(&text);
        let folder = file.parent().unwrap();
        for (name, named_file) in &module.children {
            let child_file = match named_file {
                Some(named) => folder.join(named),
                None if folder.join(name).join("mod.rs").is_file() => {
                    folder.join(name).join("mod.rs")
                }
                None => folder.join(format!("{name}.rs")),
            };
            self.read(
                [&path[..], std::slice::from_ref(name)].concat(),
                &child_file,
            );
        }
        self.0.insert(path, module);
    }

    /// The module that defines what `path` names, as seen from the module `from`.
    /// It follows re-exports. What another crate defines leads back to `from`.
    fn resolve(&self, from: &ModulePath, path: &[String]) -> ModulePath {
        let mut module = from.clone();
        for name in path {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            let alias = self
                .0
                .get(&module)
                .and_then(|known| known.aliases.get(name));
            match name.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ => match alias {
                    Some(target) if target[0] != *name => module = self.resolve(&module, target),
                    _ => break,
                },
            }
        }
        module
    }

    /// Each pair of a module and one that it imports.
    fn imports(&self) -> BTreeSet<(ModulePath, ModulePath)> {
        let mut imports = BTreeSet::new();
        for (from, module) in &self.0 {
            for path in &module.paths {
                imports.insert((from.clone(), self.resolve(from, path)));
            }
        }
        imports.retain(|(from, to)| from != to && !from.is_empty());
        imports
    }

    fn upward_imports(&self) -> Vec<String> {
        let mut imports = self.imports();
        imports.retain(|(from, to)| !may_import(&from[0], to.first().map_or("", String::as_str)));
        imports
            .iter()
            .map(|(from, to)| format!("{} imports {}", from.join("::"), to.join("::")))
            .collect()
    }

    /// The imports between siblings that are part of a cycle. A folder's mod.rs is a sibling too.
    fn cyclic_imports(&self) -> Vec<String> {
        let edges: BTreeSet<_> = self
            .imports()
            .iter()
            .map(|(from, to)| as_siblings(from, to))
            .collect();
        let cyclic = edges
            .iter()
            .filter(|(from, to)| reachable(&edges, to).contains(from));
        cyclic
            .map(|(from, to)| format!("{from} imports {to}"))
            .collect()
    }
}

fn may_import(importer: &str, imported: &str) -> bool {
    let height = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    match (height(importer), height(imported)) {
        (Some(own), Some(other)) => other <= own,
        (Some(_), None) => SERVERS.contains(&imported),
        (None, _) => importer == imported,
    }
}

/// `a::b::x` and `a::c::y` meet as the siblings `a::b` and `a::c`.
fn as_siblings(from: &ModulePath, to: &ModulePath) -> (String, String) {
    let shared = from
        .iter()
        .zip(to)
        .take_while(|(one, other)| one == other)
        .count();
    let sibling = |path: &ModulePath| match path.get(..=shared) {
        Some(start) => start.join("::"),
        None => format!("{}::mod", path.join("::")),
    };
    (sibling(from), sibling(to))
}

fn reachable<'a>(edges: &'a BTreeSet<(String, String)>, start: &'a String) -> BTreeSet<&'a String> {
    let mut reached = BTreeSet::new();
    let mut waiting = vec![start];
    while let Some(node) = waiting.pop() {
        if reached.insert(node) {
            waiting.extend(
                edges
                    .iter()
                    .filter(|(from, _)| from == node)
                    .map(|(_, to)| to),
            );
        }
    }
    reached
}

#[test]
fn the_top_modules_are_the_layers_and_the_servers() {
    let source = Source::of_project();
    let top: Vec<_> = source.0[&Vec::new()]
        .children
        .iter()
        .map(|(name, _)| name.as_str())
        .collect();
    assert_eq!(top, [&LAYERS[..], &SERVERS].concat());
}

#[test]
fn no_layer_imports_one_above_it() {
    let found = Source::of_project().upward_imports();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn no_siblings_import_each_other() {
    let found = Source::of_project().cyclic_imports();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    let ways = [
        "use crate::run::Plan;",
        "use crate::{base, run::{self as r}};",
        "use super::run::*;",
        "fn f() { crate::run::start(); }",
        "fn f() { println!(\"{}\", [crate::run::NAME].len()); }",
    ];
    for way in ways {
        let source = Source::of_files(&[
            ("base", ""),
            ("case", way),
            ("run", "use crate::case::Case;"),
        ]);
        assert_eq!(source.upward_imports(), ["case imports run"], "{way}");
    }
}

#[test]
fn a_cycle_is_found_through_a_re_export() {
    let with_b = |b| {
        let files = [
            ("cli", "pub use a::A; pub use b::B;"),
            ("cli::a", "use super::B;"),
            ("cli::b", b),
        ];
        Source::of_files(&files).cyclic_imports()
    };
    assert_eq!(
        with_b("use super::A;"),
        ["cli::a imports cli::b", "cli::b imports cli::a"]
    );
    assert!(with_b("#[cfg(test)] mod tests { use super::super::A; }").is_empty());
}
