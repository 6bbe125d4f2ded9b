"""Reads and checks OpenSSH's certificates. Each function takes one in its binary form."""

import base64
import time
from fnmatch import fnmatchcase

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    PublicFormat,
    SSHCertificate,
    SSHCertificateType,
    SSHCertPublicKeyTypes,
    load_ssh_public_identity,
)

_SHA1_RSA = b"\0\0\0\x07ssh-rsa"


def type_of(blob: bytes) -> str:
    return blob[4 : 4 + int.from_bytes(blob[:4])].decode(errors="replace")


def _parse(blob: bytes) -> SSHCertificate | None:
    try:
        parsed = load_ssh_public_identity(type_of(blob).encode() + b" " + base64.b64encode(blob))
    except (ValueError, UnsupportedAlgorithm):
        return None
    return parsed if isinstance(parsed, SSHCertificate) else None


def _as_base64(key: SSHCertPublicKeyTypes) -> str:
    return key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).split()[1].decode()


def key_of(blob: bytes) -> str | None:
    """Return the key that is certified, in base64, or None if this is no certificate."""
    certificate = _parse(blob)
    return _as_base64(certificate.public_key()) if certificate else None


def authority_of(blob: bytes) -> str | None:
    """Return the key that is said to have signed a certificate, in base64."""
    try:
        certificate = _parse(blob)
        return _as_base64(certificate.signature_key()) if certificate else None
    except (ValueError, UnsupportedAlgorithm):
        return None


def validity_fault(blob: bytes) -> str | None:
    """Return "has expired" or "is not valid yet", if either is true of a certificate."""
    certificate, now = _parse(blob), time.time()
    if certificate and now >= certificate.valid_before:
        return "has expired"
    return "is not valid yet" if certificate and now < certificate.valid_after else None


def host_certificate_fault(blob: bytes, host: str) -> str | None:
    """Return why a certificate from a trusted authority does not vouch for a host, or None if it does."""
    certificate = _parse(blob)
    if not certificate or certificate.type is not SSHCertificateType.HOST or certificate.critical_options:
        return "its certificate is not a host's"
    try:
        certificate.verify_cert_signature()
    except (InvalidSignature, ValueError, UnsupportedAlgorithm):
        return "its certificate has a bad signature"
    # An RSA authority's key has this name once. A second one names the signature's algorithm.
    if blob.count(_SHA1_RSA) > 1:
        return "its certificate is signed with SHA-1"
    if fault := validity_fault(blob):
        return f"its certificate {fault}"
    principals = [principal.decode(errors="replace") for principal in certificate.valid_principals]
    if principals and not any(fnmatchcase(host, principal) for principal in principals):
        return f"its certificate is for {', '.join(principals)}"
    return None
