//! One small shop, sound or with one fault, that answers in structure or in prose.

use super::{ANOTHER_IS_OPEN, Answer, Records, explore, read_only, tool};
use crate::base::json::{Json, json};
use crate::drive::explore::reading::ids::as_word;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    ZeroIsLeftOut,
    EmptyIsLeftOut,
    ChoiceBecomesAnother,
    SlashesCollapse,
    StaleIndex,
    UpdatesAll,
    UpdateUnpins,
    RestockRaces,
    SecondFilterIgnored,
    HiddenLimit,
}

struct Shop {
    products: Records,
    /// The title under which each id is found.
    index: Vec<(Json, Json)>,
    fault: Fault,
    is_prose: bool,
}

fn tools() -> Vec<Json> {
    let size = json!({"enum": ["small", "large", "huge"]});
    let stock = json!({"type": "integer", "minimum": 0, "maximum": 900});
    let made = json!({"title": "string", "remark?": "string", "size?": &size, "stock?": &stock, "url?": "string"});
    let changed =
        json!({"id": "integer", "title?": "string", "remark?": "string", "stock?": &stock});
    let filters = json!({"size?": &size, "pinned?": "boolean"});
    vec![
        tool("create_product", "", made),
        read_only(tool("get_product", "", json!({"id": "integer"}))),
        read_only(tool("list_products", "", filters)),
        read_only(tool("search_products", "", json!({"query": "string"}))),
        tool("update_product", "Other fields are kept.", changed),
        tool("pin_product", "", json!({"id": "integer"})),
        tool(
            "restock_product",
            "",
            json!({"id": "integer", "count": "integer"}),
        ),
        tool("delete_product", "", json!({"id": "integer"})),
    ]
}

impl Shop {
    fn answer(&mut self, tool: &str, sent: &Json) -> Answer {
        match tool {
            "create_product" => Ok(self.create(sent)),
            "list_products" => Ok(self.list(sent)),
            "search_products" => Ok(self.search(&as_word(&sent["query"]))),
            "update_product" => self.update(sent),
            "delete_product" => self.products.remove(&sent["id"]),
            "restock_product" => self.restock(sent),
            "pin_product" => {
                self.products.get(&sent["id"])?.set("pinned", true);
                Ok("Pinned".into())
            }
            _ => {
                let product = self.products.get(&sent["id"])?.clone();
                Ok(self.shown(product))
            }
        }
    }

    fn shown(&self, product: Json) -> Json {
        let lines = product
            .members()
            .map(|(key, value)| format!("{key}: {}\n", as_word(value)));
        if self.is_prose {
            lines.collect::<String>().into()
        } else {
            product.clone()
        }
    }

    fn create(&mut self, sent: &Json) -> Json {
        let mut product = json!({"size": "small", "stock": 1, "pinned": false});
        for (key, value) in sent.members() {
            product.set(
                key,
                match (self.fault, key.as_str(), value.as_str()) {
                    (Fault::ChoiceBecomesAnother, "size", Some("large")) => "small".into(),
                    (Fault::SlashesCollapse, "url", Some(url)) => url.replace("//e", "/e").into(),
                    _ => value.clone(),
                },
            );
        }
        let id = self.products.add(&product)["id"].clone();
        self.index.push((id.clone(), sent["title"].clone()));
        json!({"id": id})
    }

    fn list(&self, sent: &Json) -> Json {
        let heeded = if self.fault == Fault::SecondFilterIgnored {
            1
        } else {
            2
        };
        let filters = ["size", "pinned"]
            .into_iter()
            .filter(|key| sent.get(key).is_some())
            .take(heeded);
        let fits = |product: &&Json| filters.clone().all(|key| product[key] == sent[key]);
        json!({"products": (self.products.all.iter().filter(fits).cloned().collect::<Json>())})
    }

    fn search(&self, query: &str) -> Json {
        let is_found = |product: &&Json| {
            let mut titles = self.index.iter().filter(|(id, _)| *id == product["id"]);
            titles
                .next_back()
                .is_some_and(|(_, title)| as_word(title).contains(query))
        };
        json!({"products": (self.products.all.iter().filter(is_found).cloned().collect::<Json>())})
    }

    fn update(&mut self, sent: &Json) -> Answer {
        let fault = self.fault;
        self.products.get(&sent["id"])?;
        let is_meant =
            |product: &&mut Json| fault == Fault::UpdatesAll || product["id"] == sent["id"];
        for product in self.products.all.iter_mut().filter(is_meant) {
            for (key, value) in sent.members().filter(|(key, _)| *key != "id") {
                let is_left_out = fault == Fault::ZeroIsLeftOut && *value == json!(0)
                    || fault == Fault::EmptyIsLeftOut && *value == json!("");
                if !is_left_out {
                    product.set(key, value);
                }
            }
            if fault == Fault::UpdateUnpins {
                product.set("pinned", false);
            }
            if fault != Fault::StaleIndex {
                self.index
                    .push((product["id"].clone(), product["title"].clone()));
            }
        }
        Ok("Updated".into())
    }

    fn restock(&mut self, sent: &Json) -> Answer {
        let count = sent["count"].as_i64().unwrap_or_default();
        if self.fault == Fault::HiddenLimit && count > 100 {
            return Err("count must be at most 100".to_owned());
        }
        let is_overwritten = self.fault == Fault::RestockRaces && ANOTHER_IS_OPEN.get();
        let product = self.products.get(&sent["id"])?;
        if !is_overwritten {
            product.set(
                "stock",
                product["stock"].as_i64().unwrap_or_default() + count,
            );
        }
        Ok("Restocked".into())
    }
}

fn messages(fault: Fault, is_prose: bool) -> Vec<String> {
    let mut shop = Shop {
        products: Records::new(),
        index: Vec::new(),
        fault,
        is_prose,
    };
    let handler = move |tool: &str, sent: &Json| shop.answer(tool, sent);
    explore(&tools(), handler).messages
}

#[track_caller]
fn finds(fault: Fault, expected: &str) {
    for is_prose in [false, true] {
        let found = messages(fault, is_prose);
        assert!(
            found.iter().any(|message| message.starts_with(expected)),
            "prose: {is_prose}, {found:#?}"
        );
    }
}

#[test]
fn the_sound_shop_has_no_finding() {
    for is_prose in [false, true] {
        assert_eq!(messages(Fault::None, is_prose), [""; 0]);
    }
}

#[test]
fn a_value_that_is_taken_for_none_is_found() {
    finds(Fault::ZeroIsLeftOut, "update_product accepts 0 as `stock`");
    finds(
        Fault::EmptyIsLeftOut,
        "update_product accepts \"\" as `title`",
    );
}

#[test]
fn a_value_that_is_stored_as_another_is_found() {
    finds(
        Fault::ChoiceBecomesAnother,
        "create_product accepts \"large\" as `size`",
    );
    finds(
        Fault::SlashesCollapse,
        "create_product accepts a URL with doubled slashes",
    );
}

#[test]
fn what_an_update_does_elsewhere_is_found() {
    finds(
        Fault::StaleIndex,
        "after update_product has changed `title`, search_products",
    );
    finds(Fault::UpdatesAll, "update_product also changes an item");
    finds(
        Fault::UpdateUnpins,
        "update_product undoes what pin_product did to `pinned`",
    );
}

#[test]
fn a_count_that_loses_a_step_is_found() {
    finds(
        Fault::RestockRaces,
        "overlapping calls of restock_product succeed, but",
    );
}

#[test]
fn a_filter_that_yields_to_another_is_found() {
    finds(
        Fault::SecondFilterIgnored,
        "list_products lists an item that does not match `pinned`, when `size`",
    );
}

#[test]
fn a_limit_past_the_first_try_is_found() {
    finds(Fault::HiddenLimit, "restock_product has a limit on `count`");
}
