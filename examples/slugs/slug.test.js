import assert from "node:assert/strict";
import { slug } from "./slug.js";

assert.equal(slug("What gets through?"), "what-gets-through");
assert.equal(slug("..."), "");
console.log("2 tests passed");
