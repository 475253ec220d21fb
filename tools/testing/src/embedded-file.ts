// Stands for a style sheet or a page's script, which only the bundler can embed. Pages are tested on the bundles.
export default '';
