/** fast-check's options. `MOSS_ETL_TEST_SEED` and `MOSS_ETL_TEST_RUNS` make a longer search. */
export function seeded(runs) {
  const { MOSS_ETL_TEST_SEED: seed = 2007, MOSS_ETL_TEST_RUNS: numRuns = runs } = process.env;
  return { seed: Number(seed), numRuns: Number(numRuns), endOnFailure: true };
}
