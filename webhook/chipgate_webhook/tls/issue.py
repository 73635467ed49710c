"""Making and reading certificates."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from ipaddress import ip_address

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from msgspec import Struct

_CLOCK_SKEW_SECONDS = 3600  # certificates are backdated, for an API server whose clock is behind ours
_SIGNS_CERTIFICATES = x509.KeyUsage(
    digital_signature=False,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    key_cert_sign=True,
    crl_sign=False,
    encipher_only=False,
    decipher_only=False,
)


class Credentials(Struct, frozen=True):
    """A serving certificate with its key and its CA, all PEM."""

    ca: bytes
    certificate: bytes
    key: bytes

    def __repr__(self) -> str:
        return "Credentials(...)"

    @property
    def issued(self) -> float:
        return x509.load_pem_x509_certificate(self.certificate).not_valid_before_utc.timestamp() + _CLOCK_SKEW_SECONDS

    def serves(self, names: Sequence[str], now: float) -> bool:
        """Whether a client that trusts the CA would accept these for every one of `names`."""
        try:
            leaf = x509.load_pem_x509_certificate(self.certificate)
            leaf.verify_directly_issued_by(x509.load_pem_x509_certificate(self.ca))
            key = serialization.load_pem_private_key(self.key, None)
            covered = leaf.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        except (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm, x509.ExtensionNotFound):
            return False
        return (
            key.public_key() == leaf.public_key()
            and all(_general_name(name) in covered for name in names)
            and leaf.not_valid_before_utc.timestamp() <= now < min(expiry(self.certificate), expiry(self.ca))
        )


def expiry(certificate: bytes) -> float:
    return x509.load_pem_x509_certificate(certificate).not_valid_after_utc.timestamp()


def issue(names: Sequence[str], now: float, lifetime: float) -> Credentials:
    """A new CA and the one certificate that it will ever sign: the CA's key is not kept."""
    ca_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    ca_name = _common_name(f"chipgate CA {x509.random_serial_number():x}")
    common = (
        x509.CertificateBuilder()
        .issuer_name(ca_name)
        .not_valid_before(datetime.fromtimestamp(now - _CLOCK_SKEW_SECONDS, UTC))
        .not_valid_after(datetime.fromtimestamp(now + lifetime, UTC))
    )
    ca = (
        common.subject_name(ca_name)
        .public_key(ca_key.public_key())
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(_SIGNS_CERTIFICATES, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(ca_key.public_key()), critical=False)
    )
    leaf = (
        common.subject_name(_common_name("chipgate"))
        .public_key(key.public_key())
        .add_extension(x509.SubjectAlternativeName(map(_general_name, names)), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), critical=False)
    )
    key_text = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return Credentials(_signed(ca, ca_key), _signed(leaf, ca_key), key_text)


def _signed(builder: x509.CertificateBuilder, key: ec.EllipticCurvePrivateKey) -> bytes:
    certificate = builder.serial_number(x509.random_serial_number()).sign(key, hashes.SHA256())
    return certificate.public_bytes(serialization.Encoding.PEM)


def _common_name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(name))
    except ValueError:
        return x509.DNSName(name)
