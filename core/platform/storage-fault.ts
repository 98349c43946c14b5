export type StorageFault = "full" | "read_only";

/** The words of D1, SQLite and the system. None of them gives a code that survives a call. */
export function storageFaultIn(message: string): StorageFault | null {
  const full = /Exceeded maximum DB size|maximum account storage|SQLITE_FULL|ENOSPC|EDQUOT/;
  if (full.test(message)) return "full";
  return /SQLITE_READONLY|EROFS|EACCES|EPERM/.test(message) ? "read_only" : null;
}

/** What a local server says of the disk under its state. */
export interface Disk {
  freeBytes: number;
  fault: StorageFault | null;
}

export const faultDetails: Record<StorageFault, string> = {
  full: "Storage is full, so nothing new can be recorded.",
  read_only: "Storage is read-only, so nothing new can be recorded.",
};
