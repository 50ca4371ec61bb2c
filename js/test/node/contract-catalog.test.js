import { httpCases } from "../support/http-cases.js";
import { connectCatalog } from "../support/http-clients.js";

httpCases("catalog-", connectCatalog);
