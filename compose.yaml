# The agent's sandbox: one container a trial, with the web in reach and nothing of the host's.
services:
  default:
    build: ./image
    image: inspect-widesearch-sandbox:3
    init: true
    command: ["sleep", "infinity"]
    # Docker's own bridge. A network for each trial is slow to make, and the pool runs out at about thirty.
    network_mode: bridge
    user: "1000:1000"
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 2g
    pids_limit: 256
    stop_grace_period: 1s
