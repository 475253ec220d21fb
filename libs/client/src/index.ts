export * from './api-client';
export * from './direct-access';
export * from './onboard';
export * from './role-settings';
