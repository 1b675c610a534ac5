FROM python:3.11-slim

# nftables is for the firewall, which the host sets up before the agent starts.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl jq nftables poppler-utils \
    && rm -rf /var/lib/apt/lists/*

# The base image ships no bytecode, and the agent's user cannot write any. Without it, every trial
# would compile the standard library again to start the fetch server.
COPY requirements.txt /tmp/
RUN pip install --no-cache-dir -r /tmp/requirements.txt \
    && python -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)"

RUN useradd --create-home --uid 1000 agent
USER 1000:1000
WORKDIR /home/agent
ENV HOME=/home/agent LANG=C.UTF-8
