#!/usr/bin/env node
// Starts the server that was built for this machine.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const { platform, arch } = process;
const isWindows = platform === "win32";
// Windows on Arm also runs programs for x86-64.
const server = (isWindows ? [arch, "x64"] : [arch])
  .map((cpu) => join(import.meta.dirname, `${platform}-${cpu}`, isWindows ? "server.exe" : "server"))
  .find((path) => existsSync(path));
if (!server) {
  console.error(`error: this package has no server for ${platform}-${arch}`);
  process.exit(1);
}

const options = process.argv.slice(2);
// The server takes this process's place, so it gets every signal, and Node's memory is freed.
if (!isWindows) process.execve?.(server, [server, ...options]);

// Ctrl-C reaches the server too, which ends once its writes in flight are done.
process.on("SIGINT", () => {});
const { status, error } = spawnSync(server, options, { stdio: "inherit" });
if (error) throw error;
process.exit(status ?? 1);
