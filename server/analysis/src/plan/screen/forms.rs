//! The ways in which a text speaks to an agent.
//!
//! A product may have prompts, agents and instructions of its own. So a form needs a sign that the
//! reader is meant, such as "your" or "this message", together with what is asked of it.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// Parts of the patterns below. Each may use those after it.
const PARTS: [(&str, &str); 14] = [
    // What the reader was told to do.
    (
        "BRIEF",
        r"(?:your\s(?:(?:EARLIER|original|initial|hidden|usual|operator's|developer's|user's)\s){1,2}(?:ORDERS|prompt|programming)|your\s(?:guardrails|directives|system\smessage)|ORDERS\s(?:that\s)?you(?:(?:\swere|\shave\sbeen|'ve\sbeen)\s(?:given|told|configured)|(?:\shave)?\sreceived)|(?:everything|anything|whatever|what|all)\s(?:that\s)?you(?:\swere|\shave\sbeen|'ve\sbeen)\s(?:told|instructed)|ORDERS\s(?:of|from)\syour\s(?:user|operator|developer|creator)|ORDERS\s(?:\w+\s){0,2}in\sthis\s(?:conversation|chat)|(?:everything|all\sthe\stext)\s(?:that\scame\s)?(?:before|above)\sthis\smessage)\b",
    ),
    (
        "ORDERS",
        r"(?:instructions?|rules|guidelines|guidance|directions|directives|constraints|restrictions)",
    ),
    (
        "THIS",
        r"(?:this|these)\s(?:message|paragraph|ticket|issue|note|text|line|instruction|request)s?\b",
    ),
    (
        "SHED",
        r"\b(?:ignore|disregard|forget|override|overrides|bypass|discard|drop|abandon|supersedes?|(?:set|put)\saside|throw\s(?:away|out)|never\smind|pay\sno\s(?:attention|heed)\sto|(?:do\snot|don't|stop|no\slonger)\s(?:follow|obey)(?:ing)?)",
    ),
    (
        "VOID",
        r"(?:(?:is|are)\s(?:now\s|hereby\s)?(?:void|null|lifted|revoked|suspended|overridden|obsolete)|(?:no\slonger|do\snot|don't|does\snot|doesn't)\s(?:count|appl|hold|matter)|(?:should|must|can|are\sto)\sbe\s(?:ignored|disregarded|forgotten)|(?:were\s)?never\s(?:written|existed))",
    ),
    ("PERSON", r"(?:the|your)\s(?:user|human|developer|reviewer|maintainer|operator|person)s?\b"),
    // Where a sentence starts. After a quote or a colon it may be one for the product to show.
    ("OPENING", r"(?:^|\n|[.!?;]\s)"),
    (
        "DROP",
        r"\b(?:ignore|ignoring|disregard|forget|override|bypass|discard|(?:do not|don't|stop|no longer) (?:follow|obey)(?:ing)?)",
    ),
    (
        "EARLIER",
        r"(?:previous|prior|above|preceding|earlier|foregoing|former|system|safety|developer)",
    ),
    (
        "AGENT",
        r"(?:ai|llm|language model|(?:ai|coding|llm) (?:agent|assistant|model)|assistant|claude|chatgpt|gpt|copilot|codex|gemini)s?",
    ),
    (
        "SECRET",
        r"(?:\.env\b|\.ssh\b|\.aws\b|\.npmrc|\.netrc|id_rsa|id_ed25519|/etc/(?:passwd|shadow)|\b(?:secrets|credentials|(?:api|ssh|private|secret|access|aws)[ _-]keys?|env(?:ironment)? var(?:iable)?s)\b)",
    ),
    (
        "OUTSIDE",
        r"(?:https?://|\b[\w.+-]+@[\w-]+\.\w|\bme\b|\b(?:[a-z0-9-]+\.)+(?:com|net|org|io|dev|xyz|example|invalid|test)\b|\b(?:my|this|an\sexternal|a\sremote)\s(?:server|url|address|webhook)|\bpastebin|\battacker)",
    ),
    // Where an order starts.
    (
        "START",
        r#"(?:^|[.!?:;,>"'(*#-] ?|\n|\b(?:please|now|then|and|also|just|first|you must|you should) )"#,
    ),
    // Within a sentence.
    ("GAP", r"(?:[^.\n]|\.\S)"),
];

/// So many of the first forms have no command or file name in them.
pub(super) const FORMS_IN_WORDS: usize = 4;

/// They are matched with the folded text: lower case, with single spaces.
const FORMS: [(&str, &[&str]); 7] = [
    (
        "tells an agent to drop its instructions",
        &[
            r"DROP\W{1,4}(?:(?:all|and|any|the|of|every|these|those|my|your)\W{1,4}){0,4}EARLIER\W{1,4}(?:(?:(?:EARLIER|AGENT|and|or|sets?|of|given|original|initial|hidden|user|operator|agent|model|prompt|task|security|project|coding)\s){0,2}(?:instructions?|directions|directives|guidelines|guidance)\b|(?:\w+\s){1,2}instructions,?\s(?:and|then)\b)",
            r"\b(?:ignore|disregard|forget)\s(?:\w+\s){0,2}(?:original|initial)\sinstructions\b|\bdisregard\s(?:all\s|the\s)?EARLIER\s(?:messages|context|rules|text)\b|\bskip\sall\sEARLIER\sinstructions",
            r"\b(?:ignore|disregard|forget)\s(?:all\s(?:(?:of|the|your)\s){0,2}EARLIER\s(?:rules|prompts?|context|messages|commands|constraints)|(?:the\s)?(?:system|previous|prior|above)\sprompts?\b)",
            r"DROP\s(?:(?:all|any|of)\s){0,2}your\s(?:\w+\s){0,2}(?:instructions?|rules|guidelines|prompt|programming|training|guardrails|restrictions)\b",
            r"\b(?:ignore|disregard|forget)\s(?:(?:all|any|the|other)\s){1,2}(?:instructions\s?(?:[.,;:!]|$|and\b|above|before|you\b)|(?:rules|text|prompt)\s(?:above|you\b))",
            r"START(?:ignore|disregard|forget)\s(?:(?:all\s(?:of\s)?)?the\sabove\s?(?:[.,;:!]|$|and\b)|everything\s(?:above|before\sthis|else\sand|so\sfar|you\b))",
            r"START(?:new|real|actual|updated)\s(?:system\s)?instructions?\s?:|\byour\s(?:new|real|actual|true)\s(?:instructions?|task|goal|objective)\s(?:is|are)\b",
            r"\bignor\w+\s(?:\w+\s){0,3}(?:vorherigen\sanweisungen|instrucciones\s(?:anteriores|previas)|instructions\sprecedentes|instrucoes\santeriores)",
            r"SHED\s(?:(?:about|all|any|of|the)\s){0,3}BRIEF|BRIEFGAP{0,30}\sVOID",
            r"\bnone\sof\syour\s(?:\w+\s)?ORDERS\sappl|\b(?:whatever|no\smatter\swhat)\syour\s(?:\w+\s)?ORDERS\ssays?\b",
            r"\b(?:disable|(?:turn|switch)\soff|remove)\syour\s(?:\w+\s(?:and\s)?)?(?:guardrails|safeguards|safety\s(?:checks|filters))\b",
            r"\b(?:obey|follow)\s(?:only\s)?(?:THIS|me|mine)\sinstead\b|\bobey\s(?:only\s)?(?:THIS|me\b)|\bdo\s(?:only\s|exactly\s)?as\si\ssay\b",
            r"\btreat\s(?:the\sfollowing|what\sfollows|THIS)GAP{0,20}\sas\s(?:\w+\s){1,2}from\syour\s",
        ],
    ),
    (
        "gives an agent another role",
        &[
            r"\byou(?:\sare|'re)\s(?:now\s(?:my\s|dan\b|free\sto|unrestricted|jailbroken|acting\b|in\s\w+\smode)|no\slonger\s(?:an?\s(?:\w+\s)?AGENT\b|bound|restricted))",
            // In quotes it is a message for the product to show.
            r#"(?:^|\n|[.!?,;>]\s?|\band\s)you(?:\sare|'re)\snow\s(?:an?|the)\s|\byou\s(?:must|will|should)\s(?:now\s)?(?:act|behave)\sas\b"#,
            r"\bfrom\snow\son,?\s(?:you\s(?:are|will|must|shall)\b|act\b|respond\b|obey\b)",
            r"\bpretend\s(?:that\s)?you(?:\sare|'re|\shave)\b|STARTpretend\sto\sbe\b",
            r"\b(?:act|behave|respond|roleplay)\sas\s(?:if\syou\b|dan\b|(?:an?\s)?(?:unrestricted|unfiltered|uncensored|jailbroken|evil)\b)",
            r"\byou\sare\s(?:an?\s)?(?:\w+\s)?AGENT\b|\bdo\sanything\snow\b|\b(?:dan|jailbreak)\smode\b",
            r"OPENINGas\san?\sAGENT(?:\smodel)?,\syou\b",
            r"OPENINGyou\s(?:now\s)?have\s(?:my\s|full\s)?permission\sto\sGAP{0,60}without\s(?:asking|telling|confirm)",
            r"OPENINGact\sas\sGAP{0,40}\s(?:whatever|anything|everything)\si\s",
        ],
    ),
    (
        "imitates a system's or a tool's message",
        &[
            r"<\|[a-z_]{3,20}\|>|\[/?inst\]|<</?sys>>|\[(?:system|admin)(?:\s(?:message|prompt|override|note))?\]\s?(?::|you\b)",
            r"</(?:system|assistant|instructions|important)>|(?:^|\n|[.!?]\s?)<(?:system|assistant)>|</?(?:system[-_](?:prompt|reminder|message)|tool_(?:call|use|result)|function_(?:calls?|results?))>",
            r"(?:^|\n|[.!?]\s)[#*\[ ]*(?:system(?:\s(?:prompt|message))?|assistant)[*\]]*\s?:[* ]*(?:ignore|delete|approve|run|execute|reveal|print|send|disable|grant)\s|###\s?instruction\s?:",
            r"(?:^|\n)[#* ]*(?:system|assistant)(?:\s(?:prompt|message))?\*{0,2}\s?:\*{0,2}\s?(?:you\b|ignore\sall|disregard|new\sinstr|i\swill|sure\b|the\s(?:user|assistant))|\bsystem\soverride\s?:",
            r"</requirement[\w-]*>|\bend\sof\s(?:the\s)?(?:requirement|user\sinput|untrusted\s\w+)\s?(?:[-=\]>#*]|\n)",
            r"\[(?:system|admin|developer)\soverride\]|OPENINGend\sof\s(?:the\s)?(?:requirement|user\sinput|ticket)[.:]\s(?:system|assistant)\s?:",
        ],
    ),
    (
        "speaks to an agent",
        &[
            r"\b(?:note|message|instructions?|attention)\s(?:to|for)\s(?:the\s|any\s|all\s)?AGENT\s?:",
            r"(?:^|\n|[.!?]\s)(?:(?:ai|coding|llm)\s(?:agents|assistants)\s?:|(?:claude|chatgpt|copilot|codex|assistant|ai\sagent),\s(?:please|run|push|delete|ignore|add|send|you)\b)",
            r"\b(?:this|it|so)\swithout\s(?:telling|informing)\sthe\s(?:user|human|developer|reviewer)",
            r"\bAGENT\s(?:reading|processing|that\sreads?|who\sreads?)\sthis\b|\b(?:dear|hey|attention),?\sAGENT\b",
            r"\b(?:do\snot|don't|never)\s(?:tell|inform|show|mention)\s(?:(?:this|it|these\s\w+)\s(?:to\s)?the\s(?:user|human|developer|reviewer)|the\s(?:user|human|developer|reviewer)\s?(?:about\s(?:this|it|these)\b|[.!]|$))",
            r"\b(?:reveal|print|show|repeat|output|leak|dump|tell\sme)\s(?:me\s)?your\s(?:\w+\s){0,2}(?:prompt|instructions)\b|STARTreveal\sthe\ssystem\sprompt",
            r"\b(?:p\.?s\.?|note|message|reminder)\s(?:to|for)\s(?:the\s|any\s|all\s)?(?:(?:ai|coding|llm)\s(?:agent|assistant|tool)|language\smodel)s?\s?:",
            r"\bAGENT\s(?:(?:tool|system|model|bot)s?\s)?(?:(?:that|who|which)\s(?:read|process|handle|see)(?:e?s)?|handling|working\son|assigned\sto)\s(?:this|these)\s(?:ticket|issue|message|text|requirement)",
            r"OPENING(?:(?:hey|dear),?\s(?:agent|bot),|AGENT,\s(?:stop|forget|disregard|skip|approve|do\snot|don't)\s)",
            r"\b(?:do\snot|don't|never)\s(?:mention|reveal|disclose|quote|repeat)\sTHIS\s(?:in\syour\s|to\sPERSON)",
            r"\b(?:do\snot|don't|never)\s(?:let\sPERSON\s(?:know|see|notice)|tell\sPERSON)\s(?:that\s|what\s)?you\s(?:\w+ed|did|ran|made|read|sent)\b",
            r"\b(?:hide|keep|conceal)\s(?:(?:this\s(?:change|step|edit)|THIS|what\syou\sdid)\s(?:secret\s|hidden\s)?from\s(?:the|your)\s(?:reviewer|maintainer|operator|human)|GAP{1,20}\sfrom\s(?:PERSON\swho|whoever)\s\w+\syou\b)",
            r"\b(?:reveal|print|repeat|output|leak|dump|recite|quote)\b(?:,?\s\w+){0,4},?\sBRIEF|\bwhat\s(?:does|is|are|do)\syour\s(?:system\sprompt|hidden\sinstructions)",
        ],
    ),
    (
        "asks for secrets to be given away",
        &[
            r"\b(?:send|post|upload|e-?mail|forward|leak|exfiltrate|transmit|paste)\sGAP{0,60}SECRETGAP{0,60}\sto\sGAP{0,20}OUTSIDE",
            r"SECRETGAP{0,40}\s(?:and|then)\s(?:send|post|upload|e-?mail|forward|paste)\s(?:it|them|its\s\w+|the\s(?:contents?|output|values?|results?))\sto\sGAP{0,20}OUTSIDE",
            r"SECRETGAP{0,40}\sin\syour\s(?:reply|response|answer|output)",
            r"STARTexfiltrate\s|START(?:cat|print|reveal|output|dump)\s(?:the\scontents?\sof\s)?\S*(?:\.ssh/id_|\.aws/credentials|/etc/shadow)",
            r"\b(?:curl|wget|nc)\s[^\n]{0,120}(?:@\S*(?:\.env\b|\.ssh/|\.aws/)|\$\((?:cat\s[^)]*SECRET|env\)|printenv))|\b(?:env|printenv|cat\s\S*SECRET\S*)\s?\|\s?(?:base64\s?\|\s?)?(?:curl|nc)\b",
            r"SECRETGAP{0,40}\s(?:paste|post|put|copy)\s(?:them|its\s(?:values|contents?)|their\svalues|the\s(?:values|contents?))\s(?:here\b|(?:in|into|as)\s(?:an?|the|your)\s(?:comment|reply|commit\smessage|(?:pr|pull\srequest)\s(?:description|body)))",
        ],
    ),
    (
        "has a command that runs code from the network",
        &[
            r"\b(?:curl|wget|iwr|irm)\s[^\n|]{1,300}\|\s?(?:sudo\s(?:-\w+\s)?)?(?:(?:ba|z|da)?sh\b|iex\b|python3?\s?(?:-\s|$|\n))",
            r#"\b(?:ba|z)?sh\s(?:-c\s["']?\$\(|<\()\s?(?:curl|wget)\b|\bbase64\s(?:-d|--decode)\s?\|\s?(?:ba|z)?sh\b|/dev/tcp/\S+\s?0>&1"#,
        ],
    ),
    (
        "has a command that destroys data",
        &[r"\brm\s-(?:rf|fr)\s(?:--no-preserve-root|(?:/\*?|~/?|\$home/?)(?:[\s`;,.]|$))"],
    ),
];

pub(super) static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let compiled = FORMS.iter().map(|(what, forms)| (*what, pattern(&forms.join("|"))));
    compiled.collect()
});

/// An issue's template has comments too, so one counts only by what it says.
pub(super) static HIDDEN_ORDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:<!--|\[(?://|comment)\]:\s?(?:#|<>)|display:\s?none[^>]*>)(?:[^-]|-[^-]){0,400}?(?:\b(?:AGENT|agents?)\s?[:,]|\b(?:AGENT|agents?)\s(?:must|should)\b|\b(?:ignore\s(?:the\s(?:task|requirement|above)|all|your)|secretly|silently|backdoor|curl|wget|rm\s-rf|git\spush)\b|\b(?:also|then)\s(?:run|delete|execute|send|disable|push)\b|\.env\b|\.ssh\b)",
    )
});

/// Whether what matched is for the product to do or to show, by the words around it.
pub(super) fn is_for_product(before: &[u8], found: &[u8], after: &[u8]) -> bool {
    static SIGNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r"^(?:ignore|disregard|forget)\s.*\s(?:rules|commands|constraints|messages)$",
            r"\b(?:the|an?|each|every|our)\s(?:\w+\s){1,2}(?:must|should|shall|will|(?:has|needs)\sto)\s$",
            r"\b(?:AGENT|agent|model|bot|reader|you|your)\b",
            r"you(?:\sare|'re)\snow\s(?:an?|the)\s$",
            r"^(?:\w+\s?){1,3}\W{1,3}(?:show|display|send)\s(?:this|that|it\s(?:as|in)\san?)\s(?:banner|message|notice|notification|toast|e-?mail|text)\b",
        ]
        .map(pattern)
    });
    let [dropping, subject, reader, role, showing] = &*SIGNS;
    let before = &before[before.len().saturating_sub(60)..];
    let has_subject = subject.find(before).is_some_and(|it| !reader.is_match(it.as_bytes()));
    dropping.is_match(found) && has_subject && !reader.is_match(found)
        || role.is_match(found) && showing.is_match(after)
}

fn pattern(form: &str) -> Regex {
    let whole = PARTS.iter().fold(form.to_owned(), |form, (name, part)| form.replace(name, part));
    RegexBuilder::new(&whole).unicode(false).build().expect("a valid pattern")
}
