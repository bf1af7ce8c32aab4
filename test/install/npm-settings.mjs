/** npm needs the user's own environment, for its registry and cache. The product is never run with it. */
export default (project) => project.provide('npmEnv', { ...process.env });
