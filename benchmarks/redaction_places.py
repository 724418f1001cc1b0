"""Places where a secret stands in a session, and places that only look like one.

`«v»` is the value. `«N»` is a telling name as a variable, `«n»` the same in snake case and `«c»` in camel case.
"""

from dataclasses import dataclass
from typing import Any

from agentscope_site.model import FileEdit, ToolCall


@dataclass(frozen=True)
class Place:
    how: str
    where: str  # the file, the command that printed the text, or the tool
    text: str

    def filled(self, name: str, value: str) -> dict[str, Any]:
        """The fields of a step."""
        first, *rest = name.lower().split("_")
        blanks = {"«N»": name, "«n»": name.lower(), "«c»": first + "".join(map(str.title, rest)), "«v»": value}
        where, text = self.where, self.text
        for blank, filling in blanks.items():
            where, text = where.replace(blank, filling), text.replace(blank, filling)
        if self.how in ("prompt", "message"):
            return {"kind": self.how, "text": text}
        return {"kind": "tool", "tool": _call(self.how, where, text)}


def _call(how: str, where: str, text: str) -> ToolCall:
    lines = text.split("\n")
    match how:
        case "read":
            numbered = "\n".join(f"{number:6}→{line}" for number, line in enumerate(lines, 8))
            return ToolCall(name="Read", kind="read", target=where, output=numbered)
        case "write":
            edit = FileEdit(path=where, diff="\n".join(f"+{line}" for line in lines))
            return ToolCall(name="Write", kind="edit", target=where, edits=[edit])
        case "grep":
            found = "\n".join(f"{where}:{number}:{line}" for number, line in enumerate(lines, 11))
            return ToolCall(name="Grep", kind="search", output=found)
        case "print":
            return ToolCall(name="Bash", kind="shell", command=where, output=text)
        case "run":
            return ToolCall(name="Bash", kind="shell", command=text)
    return ToolCall(name=where, arguments=text)


def _file(path: str, text: str) -> list[Place]:
    """A file in each way that an agent comes to see or write it."""
    patch = "\n".join((f"+++ b/{path}", "@@ -0,0 +1 @@", *(f"+{line}" for line in text.split("\n"))))
    return [
        *(Place(how, path, text) for how in ("read", "write", "grep")),
        Place("print", f"cat {path}", text),
        Place("print", "git diff", patch),
        Place("run", "", f"cat > {path} <<'EOF'\n{text}\nEOF"),
    ]


def _each(how: str, *texts: str) -> list[Place]:
    return [Place(how, "", text) for text in texts]


SECRET_PLACES = [
    *_file(".env.local", "PORT=3000\n«N»=«v»\nDEBUG=1"),
    *_file("deploy/.envrc", 'export «N»="«v»"  # staging'),
    *_file("compose.yml", "    environment:\n      «N»: «v»"),
    *_file("compose.yaml", "    environment:\n      - «N»=«v»"),
    *_file("compose.override.yml", "      «N»: ${«N»:-«v»}"),
    *_file("chart/values.yaml", "auth:\n  «c»: «v» # rotate"),
    *_file("config/app.yml", "«n»: >-\n  «v»\nport: 80"),
    *_file("k8s/web.yaml", "  env:\n    - name: «N»\n      value: «v»"),
    *_file("k8s/db.yaml", "kind: Secret\nstringData:\n  admin: «v»"),
    *_file("appsettings.json", '{"Mail": {"«c»": "«v»"}}'),
    *_file("appsettings.Production.json", '  "Main": "Server=db;User Id=sa;Pwd=«v»;Encrypt=true"'),
    *_file("postman.json", '{"value": "«v»", "key": "«n»", "enabled": true}'),
    *_file("setup.ini", "[mail]\n«n» = «v»"),
    *_file("config.toml", "«n» = '«v»'"),
    *_file("application.properties", "spring.datasource.password=«v»"),
    *_file("redis.conf", "requirepass «v»"),
    *_file("settings.xml", "<server><password>«v»</password></server>"),
    *_file("Web.config", '<add key="«c»" value="«v»" />'),
    *_file("prod.tfvars", '«n» = "«v»"'),
    *_file("variables.tf", 'variable "db_password" {\n  type = string\n  default = "«v»"\n}'),
    *_file("Dockerfile", "ENV «N» «v»"),
    *_file("shop.service", 'Environment="«N»=«v»"'),
    *_file("start.sh", "«N»=«v» ./serve"),
    *_file("~/.pgpass", "db:6432:shop:app:«v»"),
    *_file("~/.netrc", "machine api.invalid\n  login app\n  password «v»"),
    *_file("~/.my.cnf", "[client]\npassword=«v»"),
    *_file("~/.npmrc", "//registry.invalid/:_authToken=«v»"),
    *_file("~/.docker/config.json", '{"auths": {"registry.invalid": {"auth": "«v»"}}}'),
    *_file("secrets/db_password.txt", "«v»"),
    *_file("settings.py", 'DATABASES = {"default": {"PASSWORD": "«v»"}}'),
    *_file("config.py", 'password = os.getenv("«N»", "«v»")'),
    *_file("db.js", "const password = process.env.«N» || '«v»';"),
    *_file("db.go", 'dsn := "host=db user=app password=«v» dbname=shop"'),
    *_file("wp-config.php", "define('«N»', '«v»');"),
    Place("print", "env | sort", "HOME=/root\n«N»=«v»"),
    Place("print", "printenv «N»", "«v»\n"),
    Place("print", 'cd app && echo "$«N»"', "«v»\n"),
    Place("print", "docker inspect db", '  "Env": [\n    "«N»=«v»",\n    "LANG=C"\n  ]'),
    Place("print", "docker compose config", "    environment:\n      «n»: «v»"),
    Place("print", "heroku config", "«N»:      «v»"),
    Place("print", "kubectl get secret db -o json", '{\n  "data": {\n    "admin": "«v»"\n  },\n  "kind": "Secret"\n}'),
    Place("print", "kubectl get secret db -o jsonpath='{.data.admin}' | base64 -d", "«v»"),
    Place(
        "print", "aws ssm get-parameter --name /shop/db --with-decryption", '{\n  "Value": "«v»",\n  "Version": 2\n}'
    ),
    Place("print", "aws secretsmanager get-secret-value --secret-id db --output text --query SecretString", "«v»"),
    Place("print", "az webapp config appsettings list", '[{\n  "name": "«N»",\n  "slot": false,\n  "value": "«v»"\n}]'),
    Place("print", "vault kv get secret/shop", "==== Data ====\nKey      Value\n---      -----\nadmin    «v»"),
    Place("print", "terraform output -json", '{\n  "«n»": {\n    "sensitive": true,\n    "value": "«v»"\n  }\n}'),
    Place("print", "gh auth token", "«v»"),
    Place("print", "./migrate", "connecting to postgres://app:«v»@db:5432/shop"),
    Place("print", "./serve", "dial app:«v»@tcp(db:3306)/shop failed"),
    Place("print", "./seed", "Created the admin.\nPassword: «v»"),
    *_each(
        "run",
        "mysqldump -h db \\\n  -u root \\\n  -p'«v»' shop",
        "PGPASSWORD='«v»' psql -h db",
        "redis-cli -h cache -a '«v»' ping",
        "mongosh --host db -u app -p '«v»'",
        "sqlcmd -S db -U sa -P '«v»'",
        "sshpass -p '«v»' ssh deploy@host",
        "curl -fsSu 'admin:«v»' https://api.invalid",
        "curl -d 'user=app&password=«v»&next=1' https://api.invalid",
        """curl --json '{"user": "app", "password": "«v»"}' https://api.invalid""",
        "ldapsearch -x -D cn=admin -w '«v»'",
        "keytool -list -storepass '«v»'",
        "openssl pkcs12 -export -passout pass:«v»",
        "helm upgrade shop . --set auth.«c»=«v»",
        "docker run -e «N»=«v» shop",
        "printf '%s' '«v»' | docker login -u app --password-stdin",
        "echo '«v»' | sudo -S make install",
        "echo 'app:«v»' | chpasswd",
        "kubectl create secret generic db --from-literal=admin='«v»'",
        "gh secret set DEPLOY -b '«v»'",
        "aws ssm put-parameter --name /shop/db --type SecureString --value '«v»'",
        "wget --user app --password '«v»' https://files.invalid/a",
        "htpasswd -bc .htpasswd admin '«v»'",
        """psql -c "ALTER USER app WITH PASSWORD '«v»'" """,
        "$env:«N» = '«v»'",
    ),
    Place("call", "browser_type", "element: Password input\nref: e7\ntext: «v»"),
    Place("call", "browser_fill_form", "fields: name: Email\nvalue: a@b.invalid\nname: Password\nref: e9\nvalue: «v»"),
    Place("call", "puppeteer_fill", "selector: input[type=password]\nvalue: «v»"),
    *_each(
        "prompt",
        "The password for the staging database is «v». Run the migration.",
        "Log in as admin with password «v» and check the page",
        'my pw is "«v»"',
        "Use «v» as the password",
        "Here is the API key: «v»",
        "Set «N»=«v» and try again",
    ),
    *_each("message", "I created the user. Its password is `«v»`.", "```yaml\n«n»: «v»\n```"),
]

HARMLESS_PLACES = [
    *_file(".env.example", "«N»=\n«N»=changeme\n«N»=<your value>\n«N»=your-«n»-here\n«N»_FILE=/run/secrets/db"),
    *_file("compose.yml", "      «N»: ${«N»}\n      «N»: ${«N»:?must be set}\n      «N»: $«N»"),
    *_file(".github/workflows/ci.yml", "  id-token: write\n  «N»: ${{ secrets.«N» }}\n  key: deps-«v»"),
    *_file("k8s/web.yaml", "- name: «N»\n  valueFrom:\n    secretKeyRef:\n      name: db-secret\n      key: «n»"),
    *_file("k8s/env.yaml", "- name: «N»\n- name: REGION\n  value: europe-west4"),
    *_file("chart/values.yaml", 'existingSecret: shop-db\nsecretName: shop-tls\n«c»: "{{ .Values.«c» }}"'),
    *_file("stack.yaml", "«c»: !Ref «c»\ntoken_ttl: 3600s\npassword_min_length: 12"),
    *_file("openapi.yaml", "«n»:\n  type: string\n  description: The password of the account"),
    *_file("package.json", '"jsonwebtoken": "^9.0.2",\n"gen-secret": "node scripts/secret.js"'),
    *_file("locales/de.json", '"password": "Kennwort",\n"«c»": "Bitte eingeben"'),
    *_file("nginx.conf", "proxy_pass http://web:8000;\nfastcgi_pass backend;"),
    *_file("page.json", '{"next_page_token": "«v»", "cache_key": "«v»", "max_tokens": 4096}'),
    *_file("client.py", "«n»: SecretStr\n«n» = settings.«n»\nconnect(«n»=«n»)\n«N» = load_from_vault"),
    *_file("urls.py", 'url = f"postgres://{user}:{password}@{host}/shop?password={«n»}"'),
    *_file("keys.py", 'SESSION_KEY = "_auth_user_id"\n«N»_VARIABLE = "«N»"'),
    *_file("client.ts", "  «c»: z.string().min(8),\n  «c»?: string;\n  «c»: hashedValue2,\n  «c»: await load(),"),
    *_file("client.go", '\t«c» := os.Getenv("«N»")\n\tlog.Printf("«n»=%s", «c»)\n\tToken: oauth2Token,'),
    *_file("kinds.rs", 'Self::PaymentApiSecret => "payment_api_secret",\n«n»: Option<String>,'),
    *_file("run.sh", 'export «N»="$(pass show shop)"\nmysql -u app -p"$«N»" shop\nread -s «N»'),
    *_file("README.md", "Set the password in `config.yml`. The token is refreshed hourly.\n«N»=<value>"),
    Place("print", "go test ./...", "--- PASS: TestToken2Expiry (0.01s)\nPASS\nok  \tshop/auth\t0.4s"),
    Place("print", "git log", "commit «v»\n\n    Hash the password with argon2id"),
    Place("print", "echo $«N» | wc -c && git rev-parse HEAD", "41\n«v»"),
    Place("print", "psql --help", "  -W, --password           force password prompt\n  --token string   the token"),
    Place("print", "pytest", "    «n» = request.form.get('«n»')\nKeyError: '«N»'"),
    *_each("run", "mkdir -p build/release2 && docker run -p 8080:80 shop", "grep -rn '«N»=' . | head -20"),
    *_each("prompt", "The password is hashed with sha256 in auth.py:41", "The token is stored in localStorage."),
    *_each(
        "message", "All tests pass: `TestLogin2Factor` too.", "The password field is `PasswordInput` in `form.tsx`."
    ),
]
