FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/tachy
RUN /opt/tachy/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
RUN useradd --system --uid 10001 --create-home tachy
COPY --from=build /opt/tachy /opt/tachy
ENV PATH=/opt/tachy/bin:$PATH
ENV ORT_DISABLE_TELEMETRY=1
USER 10001
WORKDIR /home/tachy
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tachy", "serve", "--host", "0.0.0.0"]
