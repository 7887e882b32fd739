import type { News } from '../../platform/push.ts';
import type { Transaction } from '../transactions/transaction.ts';

function tellAfterCommit(tx: Transaction, news: News): void {
  const { team, memberId = '', isMail = false } = news;
  tx.afterCommit(() => tx.hub.push.tell(news), `push/${team}/${memberId}/${isMail}`);
}

/** Tells the member's sockets, if it has any, once the commit is durable. */
export function tellToLook(tx: Transaction, { team, id }: { team: string; id: string }): void {
  tellAfterCommit(tx, { team, memberId: id });
}

/** The same, but it spares the member's runners. */
export function tellOfMail(tx: Transaction, { team, id }: { team: string; id: string }): void {
  tellAfterCommit(tx, { team, memberId: id, isMail: true });
}

/** Tells those who follow the whole team, such as an open console page. */
export function tellTeamToLook(tx: Transaction, team: string): void {
  tellAfterCommit(tx, { team });
}
