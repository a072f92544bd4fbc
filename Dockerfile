# `kouji serve` in a container; docs/apps.md says how to run it.
FROM python:3.14-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN python -m venv /opt/kouji && /opt/kouji/bin/pip install --no-cache-dir ".[serve]"

FROM python:3.14-slim
COPY --from=build /opt/kouji /opt/kouji
ENV PATH=/opt/kouji/bin:$PATH
USER 65534:65534
EXPOSE 8000 10200
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
# A container is reached from outside, so this needs KOUJI_API_KEY. Wyoming stays off without a port.
ENTRYPOINT ["kouji", "serve", "--host", "0.0.0.0", "--wyoming-host", "0.0.0.0"]
