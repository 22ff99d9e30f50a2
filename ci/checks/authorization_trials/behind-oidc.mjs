// An MCP server on the TypeScript SDK, with oidc-provider as its authorization server.
//
//   node behind-oidc.mjs MCP_PORT ISSUER_PORT TOKEN_SECONDS FOLDER
//
// It writes the keys of the clients `by-ec` and `by-rsa` to FOLDER. Every secret that the provider
// hands out is added to FOLDER/secrets, and the type of every grant to FOLDER/grants.
import { generateKeyPairSync } from "node:crypto";
import { appendFileSync, writeFileSync } from "node:fs";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createRemoteJWKSet, jwtVerify } from "jose";
import Provider from "oidc-provider";
import { z } from "zod";

const [mcpPort, issuerPort, tokenSeconds, folder] = process.argv.slice(2);
const origin = `http://127.0.0.1:${mcpPort}`;
const resource = `${origin}/mcp`;
const issuer = `http://127.0.0.1:${issuerPort}`;
const metadataPath = "/.well-known/oauth-protected-resource/mcp";
const scopes = ["tools", "profile"];

/** @type {Partial<import("oidc-provider").ClientMetadata>} */
const withNoPerson = { grant_types: ["client_credentials"], response_types: [], redirect_uris: [] };

/**
 * @param {string} id
 * @param {import("node:crypto").KeyPairKeyObjectResult} pair
 * @returns {import("oidc-provider").ClientMetadata}
 */
function clientWithKey(id, pair) {
  writeFileSync(`${folder}/${id}.pem`, pair.privateKey.export({ type: "pkcs8", format: "pem" }));
  const jwks = { keys: [pair.publicKey.export({ format: "jwk" })] };
  return { ...withNoPerson, client_id: id, token_endpoint_auth_method: "private_key_jwt", jwks };
}

function serveIssuer() {
  const provider = new Provider(issuer, {
    clients: [
      { ...withNoPerson, client_id: "by-secret", client_secret: "dummy secret: 100%" },
      clientWithKey("by-ec", generateKeyPairSync("ec", { namedCurve: "P-256" })),
      clientWithKey("by-rsa", generateKeyPairSync("rsa", { modulusLength: 2048 })),
    ],
    scopes: ["openid", "offline_access", ...scopes],
    features: {
      registration: { enabled: true },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_context, audience) => ({
          audience,
          scope: scopes.join(" "),
          accessTokenFormat: "jwt",
          accessTokenTTL: Number(tokenSeconds),
        }),
      },
    },
  });
  provider.on("grant.success", ({ body, oidc: { params = {} } }) => {
    const { access_token, refresh_token } = /** @type {Record<string, string>} */ (body);
    const secrets = [access_token, refresh_token, params.code, params.code_verifier];
    appendFileSync(`${folder}/secrets`, `${secrets.filter(Boolean).join("\n")}\n`);
    appendFileSync(`${folder}/grants`, `${params.grant_type}\n`);
  });
  provider.listen(Number(issuerPort), "127.0.0.1");
}

const keys = createRemoteJWKSet(new URL(`${issuer}/jwks`));

/** @param {string} token */
async function verifyAccessToken(token) {
  try {
    const { payload } = await jwtVerify(token, keys, { issuer, audience: resource });
    const granted = String(payload.scope ?? "").split(" ");
    return { token, clientId: String(payload.client_id), scopes: granted, expiresAt: payload.exp };
  } catch {
    throw new InvalidTokenError("The token is not valid here");
  }
}

function build() {
  const server = new McpServer({ name: "behind-oidc", version: "1.0.0" });
  const config = { description: "Returns the text.", inputSchema: { text: z.string() } };
  server.registerTool("echo", config, ({ text }) => ({ content: [{ type: "text", text }] }));
  return server;
}

function serveMcp() {
  const app = createMcpExpressApp();
  app.get(metadataPath, (_request, response) => {
    response.json({ resource, authorization_servers: [issuer], scopes_supported: scopes });
  });
  const guard = requireBearerAuth({
    verifier: { verifyAccessToken },
    requiredScopes: ["tools"],
    resourceMetadataUrl: origin + metadataPath,
  });
  app.all("/mcp", guard, async (request, response) => {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableDnsRebindingProtection: true,
      allowedOrigins: [origin],
    });
    await build().connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  app.listen(Number(mcpPort), "127.0.0.1");
}

serveIssuer();
serveMcp();
