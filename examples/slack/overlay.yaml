overlay: 1.1.0
info: {title: Corrections to Slack's document, version: "1"}
actions:
  # A timestamp is a message's id. As a number it loses its last zeros in a client, and then names no message.
  - target: $.paths.*.*.parameters[?@.type == 'number' && match(@.name, 'ts|thread_ts|latest|oldest')]
    update: {type: string}

  # The document asks for the scopes of all four kinds of conversation at once, where any one will do.
  - target: $.paths.*[?@.security[0].slackAuth[0] == 'channels:read'].security
    update: [{slackAuth: ["channels:read"]}, {slackAuth: ["groups:read"]}, {slackAuth: ["im:read"]}, {slackAuth: ["mpim:read"]}]
  - target: $.paths.*[?@.security[0].slackAuth[0] == 'channels:history'].security
    update: [{slackAuth: ["channels:history"]}, {slackAuth: ["groups:history"]}, {slackAuth: ["im:history"]}, {slackAuth: ["mpim:history"]}]
  - target: $.paths.*[?@.security[0].slackAuth[0] == 'channels:write' && @.security[0].slackAuth[1]].security
    update: [{slackAuth: ["channels:write"]}, {slackAuth: ["groups:write"]}, {slackAuth: ["im:write"]}, {slackAuth: ["mpim:write"]}, {slackAuth: ["channels:manage"]}]

  # It has older names for these, and a scope called `none`.
  - target: $.paths['/conversations.join'].post.security
    update: [{slackAuth: ["channels:join"]}]
  - target: $.paths.*[?@.security[0].slackAuth[0] == 'chat:write:user'].security
    update: [{slackAuth: ["chat:write"]}]
  - target: $.paths.*[?@.security[0].slackAuth[0] == 'files:write:user'].security
    update: [{slackAuth: ["files:write"]}]
  - target: $.paths.*[?@.security[0].slackAuth[0] == 'none'].security
    update: [{slackAuth: []}]
