import * as fc from "fast-check";

// Property tests repeat exactly. ASSAY_TEST_SEED explores other cases.
fc.configureGlobal({ seed: Number(process.env.ASSAY_TEST_SEED ?? 20_270_101) });
