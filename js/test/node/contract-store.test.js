import { httpCases } from "../support/http-cases.js";
import { connectStore } from "../support/http-clients.js";

httpCases("store-", connectStore);
