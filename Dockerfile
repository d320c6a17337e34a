FROM python:3.11-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/ai-memory \
    && /opt/ai-memory/bin/pip install --no-cache-dir -c constraints.txt '.[redis]'

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home ai-memory \
    && install -d -o ai-memory -m 700 /var/lib/ai-memory /var/cache/ai-memory
COPY --from=build /opt/ai-memory /opt/ai-memory
ENV PATH=/opt/ai-memory/bin:$PATH \
    AI_MEMORY_HOST=0.0.0.0 \
    AI_MEMORY_DATA_DIR=/var/lib/ai-memory \
    AI_MEMORY_CACHE_DIR=/var/cache/ai-memory
USER 10001
VOLUME ["/var/lib/ai-memory", "/var/cache/ai-memory"]
EXPOSE 8000
ENTRYPOINT ["ai-memory"]
CMD ["serve"]
