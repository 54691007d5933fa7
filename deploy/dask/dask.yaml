# Dask's settings on the scheduler and on every worker. Install as /etc/lexmesh/dask/dask.yaml.
distributed:
  comm:
    require-encryption: true
    default-scheme: tls
    tls:
      ca-file: /etc/lexmesh/dask/ca.pem
      scheduler: &own
        cert: /etc/lexmesh/dask/cluster.pem
        key: /etc/lexmesh/dask/cluster.key
      worker: *own
      client: *own
  worker:
    memory:
      # Nothing is spilled, so that callers' text stays off the workers' disks.
      target: false
      spill: false
