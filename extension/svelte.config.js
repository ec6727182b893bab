export default {
  // Building elements one by one, not from HTML, works under a site's Trusted Types policy.
  compilerOptions: { runes: true, fragments: "tree" },
};
