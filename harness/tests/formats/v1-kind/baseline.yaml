version: 1
failures:
  - case: roundtrip/survives
    tool: echo
    kind: crash
    reason: the C library ends at NUL
