//! The diagnoses, with their stable names and their wording.

macro_rules! kinds {
    ($($kind:ident $name:literal $what:literal $fix:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Kind { $($kind),* }

        impl Kind {
            /// The `kind` of a finding.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }

            /// Completes "the value ...".
            pub fn what(self) -> &'static str {
                match self { $(Self::$kind => $what),* }
            }

            pub fn fix(self) -> &'static str {
                match self { $(Self::$kind => $fix),* }
            }
        }
    };
}

kinds! {
    EncodedTwice "encoded-twice" "comes back encoded twice"
        "serialise once: put the data itself in the result, not a string that holds its JSON";
    BackslashesDoubled "backslashes-doubled" "comes back with its backslashes doubled"
        "do not escape the value or print it with repr; the JSON writer does all the escaping needed";
    BackslashesHalved "backslashes-halved" "comes back with its backslashes halved"
        "do not unescape the argument; the JSON reader has already done that";
    EscapesInterpreted "escapes-interpreted" "comes back with its escapes interpreted"
        "do not unescape the argument or paste it into source text; the JSON reader has already decoded it";
    WrongCodePage "wrong-code-page" "comes back read in the wrong code page"
        "read and write UTF-8 everywhere: standard streams, files and database connections";
    CharactersReplaced "characters-replaced" "comes back with characters replaced"
        "use UTF-8 throughout, and decode a whole message rather than each chunk of it";
    CutAtNul "cut-at-nul" "comes back cut at NUL"
        "pass the length along with the string, or refuse a value that holds NUL";
    Truncated "truncated" "comes back cut short"
        "keep the whole value, or state the limit as `maxLength` and refuse what is longer";
    Trimmed "trimmed" "comes back trimmed"
        "keep white space at the ends of the value";
    LineEndsChanged "line-ends-changed" "comes back with other line ends"
        "read and write in binary mode, or turn newline translation off";
    Normalised "normalised" "comes back in another Unicode normal form"
        "normalise a copy for comparison, and keep the value as it was given";
    CaseChanged "case-changed" "comes back in another case"
        "fold a copy for comparison, and keep the value as it was given";
    HtmlEscaped "html-escaped" "comes back HTML-escaped"
        "escape where HTML is written, not in a tool's result";
    PercentEncoded "percent-encoded" "comes back percent-encoded"
        "encode where a URL is built, and give the value itself back";
    CharactersDropped "characters-dropped" "comes back with characters missing"
        "keep every character, or state what is allowed as a `pattern` and refuse the rest";
    ParsedAsJson "parsed-as-json" "is a string, but comes back parsed as JSON"
        "do not parse string arguments; on the Python SDK 1.x, declare a plain `str` with a default";
    NumberRounded "number-rounded" "comes back rounded"
        "take long numbers as strings, or state the range with `minimum` and `maximum`";
    NumberOverflowed "number-overflowed" "is past the range of a double, and comes back as something else"
        "refuse a number that cannot be held";
    KeyDropped "key-dropped" "comes back with a key dropped"
        "keep every key; in JavaScript, copy into a Map or an object without a prototype";
    TypeChanged "type-changed" "comes back as another type"
        "give the value back in the type that it was sent in";
    Fenced "fenced" "comes back inside a fence in structuredContent"
        "put the fence in the text block, and keep structuredContent clean for programs";
    TextAdded "text-added" "comes back with other text around it"
        "give the value alone, or leave `at` out so that it is found between markers";
    Altered "altered" "comes back altered"
        "give the value back as it was sent";
    Missing "missing" "never comes back"
        "give the value back, or refuse it with `isError`";
    Refused "refused" "is refused"
        "accept it, or state the limit in the inputSchema so that a model knows";
    Hang "hang" "gets no answer"
        "answer every request, with an error if the value cannot be handled";
    Unreadable "unreadable" "gets an answer that cannot be read"
        "keep the answer within the limit that is named, or raise it";
    Crash "crash" "ends the server"
        "catch the failure and answer with `isError`";
}

impl Kind {
    /// No tool does this on purpose, so it fails even under `--call`.
    pub fn is_corruption(self) -> bool {
        self <= Self::CutAtNul
    }

    pub fn is_loss_of_server(self) -> bool {
        matches!(self, Self::Hang | Self::Unreadable | Self::Crash)
    }

    /// Whether the fault behind `self` also shows as `other` on some payloads.
    pub fn explains(self, other: Self) -> bool {
        match (self, other) {
            (Self::EscapesInterpreted, Self::BackslashesHalved)
            | (Self::WrongCodePage, Self::CharactersReplaced)
            | (Self::EncodedTwice, Self::Fenced | Self::TextAdded) => true,
            (Self::EscapesInterpreted | Self::BackslashesHalved, Self::CharactersDropped) => true,
            (_, Self::Altered) => self.is_corruption(),
            _ => false,
        }
    }
}
