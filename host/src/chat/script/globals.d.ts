/** The binding by which the script pushes to the host. Only our isolated world has it. */
declare function tabcouncilPush(payload: string): void;
