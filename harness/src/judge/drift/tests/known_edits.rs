//! Edits whose verdicts are known.

use crate::judge::drift::Verdict::{self, Breaking, Compatible, Cosmetic};

#[derive(Clone, Copy)]
pub(super) struct Verdicts {
    pub input: Verdict,
    pub output: Verdict,
}

const NARROWER: Verdicts = Verdicts {
    input: Breaking,
    output: Compatible,
};
const WIDER: Verdicts = Verdicts {
    input: Compatible,
    output: Breaking,
};
const BREAKS: Verdicts = Verdicts {
    input: Breaking,
    output: Breaking,
};
const HARMLESS: Verdicts = Verdicts {
    input: Compatible,
    output: Compatible,
};
const SAME: Verdicts = Verdicts {
    input: Cosmetic,
    output: Cosmetic,
};

/// The keywords of one schema before and after, with single quotes for double ones.
pub(super) struct KnownEdit {
    pub before: &'static str,
    pub after: &'static str,
    pub done: Verdicts,
    /// From `after` back to `before`.
    pub undone: Verdicts,
}

pub(super) const EDITS: &[KnownEdit] = &[
    KnownEdit {
        before: "'type':'number'",
        after: "'type':'integer'",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'string'",
        after: "'type':'integer'",
        done: BREAKS,
        undone: BREAKS,
    },
    KnownEdit {
        before: "'type':['string','boolean']",
        after: "'type':'string'",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'enum':['a','b']",
        after: "'enum':['a']",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'string'",
        after: "'enum':['a','b']",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'string','maxLength':5000",
        after: "'type':'string','maxLength':4999",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'string','pattern':'^[a-z]+$'",
        after: "'type':'string','pattern':'^[a-z]{1,300}$'",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'string','pattern':'^(?!_)[a-z_]+$'",
        after: "'type':'string','pattern':'^(?!_)(?!.*__)[a-z_]+$'",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'string','pattern':'^[\\\\p{L}0-9]{1,64}$'",
        after: "'type':'string','pattern':'^\\\\p{L}{1,64}$'",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'string','pattern':'^[a-zé-ü]+$'",
        after: "'type':'string','pattern':'^[a-zé-û]+$'",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'array','items':{'type':'object','required':['id']},'uniqueItems':true",
        after: "'type':'array','items':{'type':'object','required':['id']},'uniqueItems':true,\
                 'maxItems':20",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'number','minimum':0",
        after: "'type':'number','exclusiveMinimum':0",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'number','multipleOf':0.01",
        after: "'type':'number','multipleOf':0.05",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'integer'",
        after: "'type':'integer','maximum':9007199254740991",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'integer'",
        after: "'type':'integer','minimum':-9223372036854775808",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'array'",
        after: "'type':'array','uniqueItems':true",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'array','maxItems':101,'uniqueItems':true",
        after: "'type':'array','maxItems':100,'uniqueItems':true",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'array','minItems':1",
        after: "'type':'array','contains':{'const':1}",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'object'",
        after: "'type':'object','propertyNames':{'maxLength':9}",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'object','properties':{'p':{}}",
        after: "'type':'object','properties':{'p':{}},'required':['p']",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'object','properties':{'p':{}}",
        after: "'type':'object','properties':{'p':{}},'additionalProperties':false",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'object','properties':{'p':{},'q':{}}",
        after: "'type':'object','properties':{'p':{},'q':{}},'if':{'required':['p']},\
                 'then':{'required':['q']}",
        done: NARROWER,
        undone: WIDER,
    },
    KnownEdit {
        before: "'type':'object','properties':{'p':{}}",
        after: "'type':'object','properties':{'p':{},'q':{'type':'string'}}",
        done: HARMLESS,
        undone: BREAKS,
    },
    KnownEdit {
        before: "'type':'object'",
        after: "'type':'object','properties':{'q':{'type':'string'}},'required':['q']",
        done: NARROWER,
        undone: BREAKS,
    },
    KnownEdit {
        before: "'type':'object','additionalProperties':false",
        after: "'type':'object','properties':{'q':{}},'additionalProperties':false",
        done: WIDER,
        undone: BREAKS,
    },
    KnownEdit {
        before: "'type':'object','properties':{'user_id':{}}",
        after: "'type':'object','properties':{'userId':{}}",
        done: BREAKS,
        undone: BREAKS,
    },
    KnownEdit {
        before: "'type':'integer','default':1",
        after: "'type':'integer','default':2",
        done: HARMLESS,
        undone: HARMLESS,
    },
    KnownEdit {
        before: "'type':'string'",
        after: "'type':'string','format':'uri'",
        done: HARMLESS,
        undone: HARMLESS,
    },
    KnownEdit {
        before: "'type':'string','title':'A'",
        after: "'type':'string','description':'B'",
        done: SAME,
        undone: SAME,
    },
    KnownEdit {
        before: "'type':['string','boolean']",
        after: "'oneOf':[{'type':'boolean'},{'type':'string'}]",
        done: SAME,
        undone: SAME,
    },
    KnownEdit {
        before: "'type':'integer','minimum':1,'maximum':3",
        after: "'enum':[3,2,1]",
        done: SAME,
        undone: SAME,
    },
    KnownEdit {
        before: "'type':'integer','exclusiveMinimum':0",
        after: "'type':'integer','minimum':1",
        done: SAME,
        undone: SAME,
    },
    KnownEdit {
        before: "'enum':['a','b']",
        after: "'oneOf':[{'const':'a','title':'A'},{'const':'b'}]",
        done: SAME,
        undone: SAME,
    },
    KnownEdit {
        before: "'type':'string','pattern':'^(a|b)[0-9]+$'",
        after: "'type':'string','pattern':'^[ab]\\\\d\\\\d*$','minLength':2",
        done: SAME,
        undone: SAME,
    },
    KnownEdit {
        before: "'type':'object','additionalProperties':{'type':'null'}",
        after: "'type':'object','patternProperties':{'':{'const':null}},\
                 'propertyNames':{'type':'string'}",
        done: SAME,
        undone: SAME,
    },
    KnownEdit {
        before: "'type':'object','properties':{'p':{},'q':{}}",
        after: "'allOf':[{'type':'object','properties':{'p':{}}},{'properties':{'q':{}}}]",
        done: SAME,
        undone: SAME,
    },
    KnownEdit {
        before: "'type':'array','items':{'type':'boolean'},'uniqueItems':true",
        after: "'type':'array','items':{'enum':[true,false]},'uniqueItems':true,'maxItems':2",
        done: SAME,
        undone: SAME,
    },
];
