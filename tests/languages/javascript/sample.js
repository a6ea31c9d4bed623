import main, { load as fetchCart, save } from "./store.js";
import * as paths from "path";
export { helper as aid } from "./helper";
export * from "./all";
const express = require("express");
const { join, resolve: absolute } = require("path");

const { REGION, ZONE: zone, TIER = "decoy" } = process.env;
const HOST = `decoy ${process.env.HOST}` + process.env["PORT"];
process.env.WRITTEN = /decoy/;
delete process.env.DELETED;

/** decoy */
function Queue(size = 1) {}
Queue.prototype.drain = function () {};
module.exports.enqueue = async (job) => new Queue({ decoy: job }).drain();
export const handlers = { open() {}, close: () => {} };

export default class Worker extends jobs.Base {
  queue = new Queue();
  #tick = () => <Row decoy={save}>decoy</Row>;
  constructor(db) {
    const text = "SELECT id " + "FROM jobs";
    db.query(text);
    db.query({ text: "DELETE FROM jobs" });
    document.query("decoy");
  }
}

const api = express.Router();
api.get("/users", auth, users.list);
app.use("/v1", api);
app.post("/pay", (request) => axios.post("/decoy", request.body));
router.route("/books")
  .get(list)
  .put(update);
server.route({ method: "GET", path: "/hapi", handler: list });
backend.get("/decoy", options);
http.get("/decoy", (response) => {});
app.get("decoy");
export { save as store };
module.exports = Queue;
exports.push = save;
exports.save = save;
const lazy = await import("./lazy");
const { open, close: shut } = await import("./door");
