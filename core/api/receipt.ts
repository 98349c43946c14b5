/** A request's idempotency key, on its way to the batch that holds the request's effect. */
export interface Receipt {
  id: string;
  workspaceId: string | null;
  requestDigest: string;
}
