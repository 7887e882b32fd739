/** All that a frame ever says. What has changed is then read with a key, so a frame may be lost or doubled. */
export const LOOK = 'look';
/** Past this, an audience's oldest sockets hear nothing. */
export const MAX_SOCKETS_PER_AUDIENCE = 50;

/** Those who listen for one member, or without `memberId`, for the whole team. */
export interface Audience {
  team: string;
  memberId?: string;
}

export interface Listener {
  audience: Audience;
  /** The member whose key opened the socket. The owner has none. */
  holderId?: string;
  isRunner?: boolean;
}

export interface News extends Audience {
  isMail?: boolean;
}

/** A runner can do nothing about mail until a report of it is in its queue. */
export const hears = ({ isRunner }: Listener, { isMail }: News): boolean => !(isRunner && isMail);

export interface Push {
  /** Where a ticket opens a WebSocket. */
  readonly url: string;
  tell(news: News): Promise<void>;
  isListening(audience: Audience): Promise<boolean>;
  /** Closes the sockets that the member's keys opened, whatever they listen for. */
  disconnect(member: Required<Audience>): Promise<void>;
}

/** For a process that changes nothing which anyone listens for. */
export const noPush: Push = {
  url: '',
  tell: async () => undefined,
  isListening: async () => false,
  disconnect: async () => undefined,
};
