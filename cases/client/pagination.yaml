cases:
  - id: client/pagination
    title: The tool list fits on one page
    why: The specification lets a server split its list, but some clients never ask for the second page.
    fix: Send all tools on one page. Leave `nextCursor` out at the end, and never send an empty one.
    check: one-page
    with: { long: 64, late: 20 }
    clients:
      - client: gemini-cli
        effect: tool
        note: Only the first page is read.
        basis: run
        date: "2026-12-25"
      - client: claude-code
        kind: [late, long]
        effect: tool
        note: Only the first 20 pages are read.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        effect: tool
        note: >-
          `listTools()` gives one page, and fetching the next forgets the earlier pages' output schemas.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        kind: long
        effect: server
        note: Listing fails past 64 pages.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
      - client: claude-code
        fixed: in 2.1.144
        effect: tool
        note: Only the first page was read.
        basis: docs
        date: "2026-08-22"
        source: https://github.com/anthropics/claude-code/blob/5cfc0a1905ce0c0a9bd81d8a90fe6b62ff614357/CHANGELOG.md
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
      fail:
        - page_size: 2
        - tools: [
            { name: t1, inputSchema: &s { type: object, properties: {} } },
            { name: t2, inputSchema: *s }, { name: t3, inputSchema: *s }, { name: t4, inputSchema: *s },
            { name: t5, inputSchema: *s }, { name: t6, inputSchema: *s }, { name: t7, inputSchema: *s },
            { name: t8, inputSchema: *s }, { name: t9, inputSchema: *s }, { name: t10, inputSchema: *s },
            { name: t11, inputSchema: *s }, { name: t12, inputSchema: *s }, { name: t13, inputSchema: *s },
            { name: t14, inputSchema: *s }, { name: t15, inputSchema: *s }, { name: t16, inputSchema: *s },
            { name: t17, inputSchema: *s }, { name: t18, inputSchema: *s }, { name: t19, inputSchema: *s },
            { name: t20, inputSchema: *s }, { name: t21, inputSchema: *s }, { name: t22, inputSchema: *s },
            { name: t23, inputSchema: *s }, { name: t24, inputSchema: *s }, { name: t25, inputSchema: *s },
            { name: t26, inputSchema: *s }, { name: t27, inputSchema: *s }, { name: t28, inputSchema: *s },
            { name: t29, inputSchema: *s }, { name: t30, inputSchema: *s }, { name: t31, inputSchema: *s },
            { name: t32, inputSchema: *s }, { name: t33, inputSchema: *s }, { name: t34, inputSchema: *s },
            { name: t35, inputSchema: *s }, { name: t36, inputSchema: *s }, { name: t37, inputSchema: *s },
            { name: t38, inputSchema: *s }, { name: t39, inputSchema: *s }, { name: t40, inputSchema: *s },
            { name: t41, inputSchema: *s }, { name: t42, inputSchema: *s }, { name: t43, inputSchema: *s },
            { name: t44, inputSchema: *s }, { name: t45, inputSchema: *s }, { name: t46, inputSchema: *s },
            { name: t47, inputSchema: *s }, { name: t48, inputSchema: *s }, { name: t49, inputSchema: *s },
            { name: t50, inputSchema: *s }, { name: t51, inputSchema: *s }, { name: t52, inputSchema: *s },
            { name: t53, inputSchema: *s }, { name: t54, inputSchema: *s }, { name: t55, inputSchema: *s },
            { name: t56, inputSchema: *s }, { name: t57, inputSchema: *s }, { name: t58, inputSchema: *s },
            { name: t59, inputSchema: *s }, { name: t60, inputSchema: *s }, { name: t61, inputSchema: *s },
            { name: t62, inputSchema: *s }, { name: t63, inputSchema: *s }, { name: t64, inputSchema: *s },
            { name: t65, inputSchema: *s },
          ]
          page_size: 1
