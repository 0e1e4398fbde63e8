// `node issuer.mjs PORT PEM`: an outside issuer of JWT access tokens. NODE_PATH leads to oidc-provider.
import { createPrivateKey } from "node:crypto";
import { createRequire } from "node:module";

const { default: Provider } = await import(createRequire(import.meta.url).resolve("oidc-provider"));
const [port, key] = process.argv.slice(2);
const scope = "write:contacts write:messages write:faqs";
const machine = { client_secret: "secret", grant_types: ["client_credentials"], response_types: [], redirect_uris: [] };

new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [createPrivateKey(key).export({ format: "jwk" })] },
  clients: ["one", "two"].map((client_id) => ({ client_id, ...machine })),
  features: {
    clientCredentials: { enabled: true },
    resourceIndicators: { getResourceServerInfo: () => ({ scope, accessTokenFormat: "jwt" }) },
  },
}).listen(port, "127.0.0.1");
