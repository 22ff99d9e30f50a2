# What messages look like, in every revision. Members that are not named here are allowed.
#
#   name: T        a required member        name?: T       an optional member
#   T[]            an array of T            T{}            an object whose values are T
#   =word          that exact string        A | B, a list  one of several
#   with: T        the members of T too
#
# A member or an item of a list may end in `since REVISION` and `until REVISION`, both inclusive.
# Lower-case types are defined in shapes.rs. `ci/check messages` compares a server's with the official schemas.

results:
  initialize until 2025-11-25:
    with: Result
    protocolVersion: string
    capabilities: Capabilities
    serverInfo: Identity
    instructions?: string
  server/discover since 2026-07-28:
    with: Cacheable
    supportedVersions: string[]
    capabilities: Capabilities
    instructions?: string
  tools/list: { with: Page, tools: "Tool[]" }
  tools/call:
    with: Result
    content: Content[]
    isError?: boolean
    structuredContent? since 2025-06-18 until 2025-11-25: object
  resources/list: { with: Page, resources: "Resource[]" }
  resources/templates/list: { with: Page, resourceTemplates: "Template[]" }
  resources/read: { with: Cacheable, contents: "Contents[]" }
  prompts/list: { with: Page, prompts: "Prompt[]" }
  prompts/get: { with: Result, description?: string, messages: "PromptMessage[]" }
  completion/complete:
    with: Result
    completion: { values: "string[]", total?: integer, hasMore?: boolean }
  subscriptions/listen since 2026-07-28:
    resultType: string
    _meta: { with: ResultMeta, io.modelcontextprotocol/subscriptionId: id }
  tasks/get since 2025-11-25 until 2025-11-25: { with: Task, _meta?: meta }
  tasks/cancel since 2025-11-25 until 2025-11-25: { with: Task, _meta?: meta }
  tasks/list since 2025-11-25 until 2025-11-25: { with: Page, tasks: "Task[]" }

# The `params` of what a server sends by itself.
params:
  notifications/cancelled:
    with: Notice
    requestId until 2025-06-18: id
    requestId? since 2025-11-25 until 2025-11-25: id
    requestId since 2026-07-28: id
    reason?: string
  notifications/progress:
    with: Notice
    progressToken: id
    progress: number
    total?: number
    message? since 2025-03-26: string
  notifications/message:
    with: Notice
    level: =debug | =info | =notice | =warning | =error | =critical | =alert | =emergency
    logger?: string
    data: any
  notifications/resources/updated: { with: Notice, uri: uri }
  notifications/resources/list_changed: Notice
  notifications/prompts/list_changed: Notice
  notifications/tools/list_changed: Notice
  notifications/subscriptions/acknowledged since 2026-07-28:
    with: Notice
    notifications:
      toolsListChanged?: boolean
      promptsListChanged?: boolean
      resourcesListChanged?: boolean
      resourceSubscriptions?: string[]
  notifications/tasks/status since 2025-11-25 until 2025-11-25: { with: Task, _meta?: meta }
  notifications/elicitation/complete since 2025-11-25 until 2025-11-25: { with: Notice, elicitationId: string }
  ping until 2025-11-25: Question
  roots/list: Roots
  sampling/createMessage: Sampling
  elicitation/create since 2025-06-18: Elicitation

# The `params` of what a client sends.
from_clients:
  initialize: { with: Asking, protocolVersion: string, capabilities: ClientCapabilities, clientInfo: Identity }
  server/discover: Asking
  ping: Asking
  tools/list: Paging
  resources/list: Paging
  resources/templates/list: Paging
  prompts/list: Paging
  tools/call: { with: Asking, name: string, arguments?: object }
  resources/read: { with: Asking, uri: string }
  resources/subscribe: { with: Asking, uri: string }
  resources/unsubscribe: { with: Asking, uri: string }
  prompts/get: { with: Asking, name: string, arguments?: "string{}" }
  completion/complete:
    with: Asking
    ref: { type: =ref/prompt | =ref/resource }
    argument: { name: string, value: string }
  tasks/get since 2025-11-25 until 2025-11-25: { with: Asking, taskId: string }
  tasks/result since 2025-11-25 until 2025-11-25: { with: Asking, taskId: string }
  tasks/cancel since 2025-11-25 until 2025-11-25: { with: Asking, taskId: string }
  subscriptions/listen: { with: Asking, notifications: object }
  logging/setLevel:
    with: Asking
    level: =debug | =info | =notice | =warning | =error | =critical | =alert | =emergency
  notifications/initialized: Notice
  notifications/cancelled: { with: Notice, requestId: id, reason?: string }
  notifications/progress: { with: Notice, progressToken: id, progress: number, total?: number }
  notifications/roots/list_changed: Notice

# The `data` of errors that promise some.
errors:
  "-32021 since 2026-07-28": { requiredCapabilities: object }
  "-32022 since 2026-07-28": { requested: string, supported: "string[]" }
  "-32042 since 2025-11-25 until 2025-11-25": { elicitations: "UrlElicitation[]" }

types:
  Role: =user | =assistant
  Error: { code: integer, message: string }

  Result:
    _meta? until 2025-11-25: meta
    _meta? since 2026-07-28: ResultMeta
    resultType since 2026-07-28: string
  ResultMeta: { with: meta, io.modelcontextprotocol/serverInfo?: Identity }
  Cacheable:
    with: Result
    ttlMs since 2026-07-28: count
    cacheScope since 2026-07-28: =public | =private
  Page: { with: Cacheable, nextCursor?: string }
  InputRequired: { with: Result, inputRequests?: "InputRequest{}", requestState?: string }
  InputRequest:
    - { method: =elicitation/create, params: Elicitation }
    - { method: =sampling/createMessage, params: Sampling }
    - { method: =roots/list, params?: Roots }
  TaskCreated: { with: Result, task: Task }
  Notice:
    _meta?: { with: meta, io.modelcontextprotocol/subscriptionId? since 2026-07-28: id }

  Named: { name: string, title? since 2025-06-18: string }
  Listed:
    with: Named
    description?: string
    icons? since 2025-11-25: Icon[]
    _meta? since 2025-06-18: meta
  Icon: { src: uri, mimeType?: string, sizes?: "string[]", theme?: =light | =dark }
  Identity:
    with: Named
    version: string
    description? since 2025-11-25: string
    icons? since 2025-11-25: Icon[]
    websiteUrl? since 2025-11-25: uri
  Capabilities:
    tools?: { listChanged?: boolean }
    prompts?: { listChanged?: boolean }
    resources?: { listChanged?: boolean, subscribe?: boolean }
    logging?: object
    completions? since 2025-03-26: object
    experimental?: object{}
    extensions? since 2026-07-28: extensions
    tasks? since 2025-11-25 until 2025-11-25:
      list?: object
      cancel?: object
      requests?: { tools?: { call?: object } }

  Tool:
    with: Listed
    inputSchema: ObjectSchema
    outputSchema? since 2025-06-18 until 2025-11-25: ObjectSchema
    outputSchema? since 2026-07-28: { $schema?: string }
    annotations? since 2025-03-26:
      title?: string
      readOnlyHint?: boolean
      destructiveHint?: boolean
      idempotentHint?: boolean
      openWorldHint?: boolean
    execution? since 2025-11-25 until 2025-11-25: { taskSupport?: =forbidden | =optional | =required }
  ObjectSchema:
    type: =object
    $schema? since 2025-11-25: string
    properties? until 2025-11-25: object{}
    required? until 2025-11-25: string[]

  Annotations: { audience?: "Role[]", priority?: fraction, lastModified? since 2025-06-18: string }
  Resource: { with: Listed, uri: uri, mimeType?: string, size?: integer, annotations?: Annotations }
  Template: { with: Listed, uriTemplate: uri-template, mimeType?: string, annotations?: Annotations }
  Contents:
    - { with: Located, text: string }
    - { with: Located, blob: base64 }
  Located: { uri: uri, mimeType?: string, _meta? since 2025-06-18: meta }
  Prompt: { with: Listed, arguments?: "Argument[]" }
  Argument: { with: Named, description?: string, required?: boolean }
  PromptMessage: { role: Role, content: Content }

  Content: [Text, Image, Audio since 2025-03-26, Link since 2025-06-18, Embedded]
  Block: { annotations?: Annotations, _meta? since 2025-06-18: meta }
  Text: { type: =text, with: Block, text: string }
  Image: { type: =image, with: Block, data: base64, mimeType: mime }
  Audio: { type: =audio, with: Block, data: base64, mimeType: mime }
  Link: { type: =resource_link, with: Resource }
  Embedded: { type: =resource, with: Block, resource: Contents }

  Asking:
    _meta?:
      with: meta
      progressToken?: id
      io.modelcontextprotocol/protocolVersion? since 2026-07-28: string
      io.modelcontextprotocol/clientCapabilities? since 2026-07-28: ClientCapabilities
      io.modelcontextprotocol/clientInfo? since 2026-07-28: Identity
  Paging: { with: Asking, cursor?: string }
  ClientCapabilities:
    roots?: { listChanged? until 2025-11-25: boolean }
    sampling?: object
    elicitation? since 2025-06-18: object
    experimental?: object{}

  Question:
    _meta? until 2025-11-25: { with: meta, progressToken?: id }
  Roots: { with: Question, _meta? since 2026-07-28: meta }
  Deferrable:
    with: Question
    task? since 2025-11-25 until 2025-11-25: { ttl?: integer }
  Task:
    taskId: string
    status: =working | =input_required | =completed | =failed | =cancelled
    statusMessage?: string
    createdAt: timestamp
    lastUpdatedAt: timestamp
    ttl: integer | null
    pollInterval?: integer

  Sampling:
    with: Deferrable
    messages: Turn[]
    maxTokens: integer
    systemPrompt?: string
    temperature?: number
    stopSequences?: string[]
    includeContext?: =none | =thisServer | =allServers
    metadata?: object
    modelPreferences?:
      hints?: Hint[]
      costPriority?: fraction
      speedPriority?: fraction
      intelligencePriority?: fraction
    tools? since 2025-11-25: Tool[]
    toolChoice? since 2025-11-25: { mode?: =auto | =none | =required }
  Hint: { name?: string }
  Turn:
    role: Role
    content: [TurnContent, "TurnContent[] since 2025-11-25"]
    _meta? since 2025-11-25: meta
  TurnContent: [Text, Image, Audio since 2025-03-26, ToolUse since 2025-11-25, ToolResult since 2025-11-25]
  ToolUse: { type: =tool_use, id: string, name: string, input: object, _meta?: meta }
  ToolResult:
    type: =tool_result
    toolUseId: string
    content: Content[]
    isError?: boolean
    structuredContent? until 2025-11-25: object
    _meta?: meta

  Elicitation: [FormElicitation, UrlElicitation since 2025-11-25]
  FormElicitation:
    mode? since 2025-11-25: =form
    with: Deferrable
    message: string
    requestedSchema:
      type: =object
      $schema? since 2025-11-25: string
      properties: Field{}
      required?: string[]
  UrlElicitation:
    mode: =url
    with: Deferrable
    message: string
    url: uri
    elicitationId until 2025-11-25: string
  Field: [TextField, NumberField, Checkbox, Choice, TitledChoice since 2025-11-25, Choices since 2025-11-25]
  Labelled: { title?: string, description?: string }
  TextField:
    type: =string
    with: Labelled
    format?: =date | =date-time | =email | =uri
    minLength?: integer
    maxLength?: integer
    default? since 2025-11-25: string
  NumberField:
    type: =integer | =number
    with: Labelled
    minimum?: number
    maximum?: number
    default? since 2025-11-25: number
  Checkbox: { type: =boolean, with: Labelled, default?: boolean }
  Choice:
    type: =string
    with: Labelled
    enum: string[]
    enumNames? until 2025-06-18: string[]
    default? since 2025-11-25: string
  TitledChoice: { type: =string, with: Labelled, oneOf: "Option[]", default?: string }
  Choices:
    type: =array
    with: Labelled
    items: [{ type: =string, enum: "string[]" }, { anyOf: "Option[]" }]
    minItems?: integer
    maxItems?: integer
    default?: string[]
  Option: { const: string, title: string }
