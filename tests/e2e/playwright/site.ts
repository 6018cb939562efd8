// The page that the converted specs drive, and its small API.

import { readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { text } from "node:stream/consumers";

export async function serve(pageFile: string): Promise<Server> {
  const page = readFileSync(pageFile);
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const { method, url = "" } = request;
      if (url.startsWith("/api/")) {
        response.writeHead(url === "/api/missing" ? 404 : 200, { "content-type": "application/json" });
        response.end(JSON.stringify({ name: "Real", method, url, body }));
      } else {
        response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
      }
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return server;
}
