/** A signed statement that entry `seq` of the log has this hash. */
export interface Checkpoint {
  seq: number;
  hash: string;
  at: string;
  keyId: string;
  /** All of it as one line, with the signature. */
  text: string;
}

export interface PublicKey {
  keyId: string;
  /** As PEM. */
  publicKey: string;
}

export interface SignedLog extends PublicKey {
  checkpoint: string;
  seq: number;
  hash: string;
  at: string;
}
