# This is the agent's sandbox. Each trial gets a container, with none of the host's files or variables.
services:
  default:
    build: ./image
    image: inspect-widesearch-sandbox:3
    init: true
    command: ["sleep", "infinity"]
    # All trials share Docker's default bridge. A network for each trial is slow to make, and Docker's pool of
    # IP addresses runs out at about thirty networks.
    network_mode: bridge
    user: "1000:1000"
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 2g
    pids_limit: 256
    stop_grace_period: 1s
