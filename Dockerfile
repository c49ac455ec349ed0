FROM python:3.11-slim

# Chart pictures are drawn with the system's fonts, and their labels may be Chinese, Japanese or Korean.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && useradd --uid 10001 --create-home --home-dir /data factbot

# A number, so that an orchestrator can tell that it is not root.
USER 10001
# The default SQLite database goes here.
WORKDIR /data
VOLUME /data
ENV FACTBOT_HOST=0.0.0.0 FACTBOT_PORT=3000
EXPOSE 3000

HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["python", "-c", "import http.client, os; bot = http.client.HTTPConnection('127.0.0.1', int(os.environ['FACTBOT_PORT'])); bot.request('GET', '/healthz'); raise SystemExit(bot.getresponse().status != 200)"]
ENTRYPOINT ["factbot"]
CMD ["serve"]
