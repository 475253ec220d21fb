/** Shared allowances by name, and how much of each a holder has taken. */
export class Accounts {
  private readonly totals = new Map<string, number>();

  totalOf(account: string): number {
    return this.totals.get(account) ?? 0;
  }

  /** A holder may pass the limit if it has the account to itself, as the largest submissions must. */
  fits(holdings: Holdings, account: string, amount: number, limit: number): boolean {
    const total = this.totalOf(account);
    return total + amount <= limit || total === (holdings.get(account) ?? 0);
  }

  take(holdings: Holdings, account: string, amount: number, limit = Infinity): boolean {
    if (!this.fits(holdings, account, amount, limit)) return false;
    holdings.set(account, (holdings.get(account) ?? 0) + amount);
    this.totals.set(account, this.totalOf(account) + amount);
    return true;
  }

  release(holdings: Holdings, accounts: Iterable<string> = holdings.keys()): void {
    for (const account of accounts) {
      const rest = this.totalOf(account) - (holdings.get(account) ?? 0);
      if (rest > 0) this.totals.set(account, rest);
      else this.totals.delete(account);
      holdings.delete(account);
    }
  }
}

export type Holdings = Map<string, number>;
