_request: &request LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlIS01ISUNBUUF3RURFT01Bd0dBMVVFQXd3RlkyeGxjbXN3V1RBVEJnY3Foa2pPUFFJQkJnZ3Foa2pPUFFNQgpCd05DQUFTSm15NWZlYTI0NGlPaDhvMG9YMlV1a0RjMDRXeWFCdWpVSXNNN00vdCtPNk1HbFhLWWgrM212RFVjCnMveTRqOHUxMkN5aiswTzdJYzUvV0xteGdCMURvQUF3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUloQVBBelFMMS8KUFF2TjJqUm5ZWm5NamxLczBTOEdicDdNd1ZNQVNkUHVvUWhVQWlBQ08zTGVad1Y1QkJvenJYOERsemZXNGFYVQphV3BmZ25rYmlSQWpoWURFMVE9PQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
_certificate: &certificate LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJHakNCd1FJVUZQR2hRdDUvTWI5R3B6dWRySGhUcGpRaU9NRXdDZ1lJS29aSXpqMEVBd0l3RURFT01Bd0cKQTFVRUF3d0ZZMnhsY21zd0hoY05NamN3TVRBeU1UQXlNekEzV2hjTk1qY3dNakF4TVRBeU16QTNXakFRTVE0dwpEQVlEVlFRRERBVmpiR1Z5YXpCWk1CTUdCeXFHU000OUFnRUdDQ3FHU000OUF3RUhBMElBQkltYkxsOTVyYmppCkk2SHlqU2hmWlM2UU56VGhiSm9HNk5RaXd6c3orMzQ3b3dhVmNwaUg3ZWE4TlJ5ei9MaVB5N1hZTEtQN1E3c2gKem45WXViR0FIVU13Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUloQVBHclBudjZOL2l3TnBqNWU3cENwYzJockNjMgpTNnFjTnhGRGptU3J0bVdtQWlCVjAxWXFiRGQ4a0xyekNQMFlEV2NwVlR2VGJ3RjRRRkRLSThvNUVBVHJQdz09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K

CertificateSigningRequest:
  apiVersion: certificates.k8s.io/v1
  differential: {via: [approval]}
  spec: {request: *request, signerName: example.org/clerks, expirationSeconds: 700, usages: [signing, server auth], username: other}
  status:
    certificate: *certificate
    conditions:
    - {type: Failed, status: "True", reason: Late, message: Sorry, lastUpdateTime: "2020-06-07T08:09:10Z", lastTransitionTime: "2020-06-07T08:09:10Z"}
    - {type: Seen, status: Unknown}
CertificateSigningRequest:decided:
  apiVersion: certificates.k8s.io/v1
  differential: {store: false}
  spec: {request: *request, signerName: kubernetes.io/legacy-unknown, usages: [any]}
  status: {conditions: [{type: Approved, status: "True"}, {type: Denied, status: "True"}]}
