export * from './api';
export { TIMEOUT_MS } from './api/connection';
export * from './direct-access';
export * from './onboard';
export * from './role-settings';
export * from './send';
