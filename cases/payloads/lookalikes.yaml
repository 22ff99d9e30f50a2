# Strings that YAML, a spreadsheet or a column's type reads as something else. Between markers they would stay strings.
- { name: leading zeros, value: '0091827364', bare: true }
- { name: the string no, value: 'no', bare: true }
- { name: a string like a date, value: '2001-02-03', bare: true }
