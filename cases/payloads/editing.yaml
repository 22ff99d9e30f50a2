# What editors, formatters and file formats tidy up. A shell would take `zq` for a program, and there is none.
- { name: blank lines and spaces at line ends, value: "a  \n\n\n  zq\t\nzq" }
- { name: curly quotes and dashes, value: "\u201Ca\u201D b\u2019s \"c\" d\u2013e\u2014f g--h" }
- { name: slashes and separators, value: 'a//b/./c,d;zq|zq=e #f' }
- { name: variation selectors and joiners, value: "\u2764\uFE0F \u845B\U000E0100 \U0001F469\u200D\U0001F4BB a\u200Bb\u00ADc" }
- { name: leading byte-order mark, value: "\uFEFFa", bare: true }
- { name: front matter and headings, value: "a\n---\nzq: b\n## c\n- d" }
